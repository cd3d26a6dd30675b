"""Options and wiring, one file per command."""
