"""The records in results/, and views of them."""
