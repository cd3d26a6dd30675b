"""matrix.yaml and repro headers, read into values."""
