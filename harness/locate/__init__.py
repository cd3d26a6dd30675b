"""The ways to tell where in a compiler a bug shows. workflows/locate/ chooses among them.

wrong_ir.py finds the pass of a wrong result, by the searches of hand_overs.py and then by narrowing.py. slow.py finds
the pass that takes the time, and named.py the operation that a failure points at.
"""
