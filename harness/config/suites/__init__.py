"""Reads a file or a folder of tests as a suite: reading.py does it, with the settings of pytest.py and lit.py."""
