"""From the two builds of a change to the operation and the pass. run.py has the steps."""
