"""Whether a text or a failure is one of the known bugs."""
