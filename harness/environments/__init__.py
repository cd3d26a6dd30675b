"""Interpreters, and the isolated environments that uv builds for them."""
