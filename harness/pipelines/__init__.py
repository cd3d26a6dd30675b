"""A compiler's pipeline as places at which one build can stop, and another go on.

pipeline.py says what such a place is. phases.py finds them for a compiler, and listed.py for an opt tool.
tools.py runs a build's tools, dumps.py reads the IR that they print, and alone.py runs one pass by itself.
"""
