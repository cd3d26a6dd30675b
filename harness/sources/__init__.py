"""Which builds exist, and where their wheels are."""
