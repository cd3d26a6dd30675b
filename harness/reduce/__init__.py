"""Makes a repro smaller. Pure: what must be run is asked of the caller."""
