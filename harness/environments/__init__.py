"""Where repros run: the backends, the interpreters that they build on, and the cache that they share."""
