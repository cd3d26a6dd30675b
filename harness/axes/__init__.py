"""What a bisection can vary. Each axis is a file here, and axis.py says what it provides.

registry.py lists those that a command line can ask for. The others are made by a search that goes on from an answer.
"""
