"""Runs the candidates that reduce/ proposes, and keeps the smallest that is safe and shows the same bug."""
