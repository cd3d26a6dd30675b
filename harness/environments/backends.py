"""The backend that installs a cell's environment. A new one is added here."""

from __future__ import annotations

from harness.environments.backend import Backend
from harness.environments.cache import Cache
from harness.environments.uv.backend import UvBackend


def installing_backend(cache: Cache, *, fresh: bool) -> Backend:
    return UvBackend(cache, fresh=fresh)
