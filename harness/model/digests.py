"""The short digest that names a value in the results and in the cache."""

import hashlib
import json


def digest(*parts: object) -> str:
    """A short, stable name for JSON-like data."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:20]
