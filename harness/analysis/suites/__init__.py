"""What is concluded from the records of a suite's tests.

table.py arranges them by test and build. failures.py says what a failure is, and when two are the same. differences.py
finds what differs from build to build, and upgrade.py how far one can move.
"""
