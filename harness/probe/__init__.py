"""Supervise one process tree, and judge the evidence."""
