"""Environments that uv builds from wheels."""
