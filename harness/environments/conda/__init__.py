"""Pythons and compilers from conda-forge, with any wheels installed on top of them."""
