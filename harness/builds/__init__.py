"""Where builds come from. source.py is the interface, and registry.py names each source."""
