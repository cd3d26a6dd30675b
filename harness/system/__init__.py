"""Processes, locks, files and text: what every other package needs from the machine."""
