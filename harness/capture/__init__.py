"""From a Python script to a lit file: the calls that it makes of a compiler, and the one that shows its bug."""
