"""Reduces Python through its syntax tree."""
