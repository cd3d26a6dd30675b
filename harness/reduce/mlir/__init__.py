"""Reduces MLIR. The build parses, verifies and prints it, and the edits are made to its generic form."""
