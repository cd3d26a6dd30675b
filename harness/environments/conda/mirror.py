"""Where the user's conda or mamba settings say that conda-forge is."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from harness.model.errors import BadInput
from harness.model.families import CONDA_FORGE


def channel_address() -> str:
    """The bare name leaves it to rattler, which also follows pixi's mirrors. The address may hold credentials."""
    if alias := os.environ.get("CONDA_CHANNEL_ALIAS") or os.environ.get("MAMBA_CHANNEL_ALIAS"):
        return f"{alias.rstrip('/')}/{CONDA_FORGE}"
    for path in _files():
        from ruamel.yaml import YAML  # most commands parse no YAML
        from ruamel.yaml.error import YAMLError

        try:
            settings = YAML(typ="safe", pure=True).load(os.path.expandvars(path.read_text("utf-8-sig")))
            if address := _address(settings or {}):
                return address
        except (YAMLError, UnicodeError, AttributeError, TypeError):
            raise BadInput(f"{path}: its channel settings are not as conda expects them.") from None
    return CONDA_FORGE


def _address(settings: dict[str, Any]) -> str | None:
    named = [
        url for url in settings.get("channels") or () if "://" in url and url.rstrip("/").endswith(f"/{CONDA_FORGE}")
    ]
    if mirrors := (settings.get("mirrored_channels") or {}).get(CONDA_FORGE) or named:
        return str(mirrors[0])
    base = (settings.get("custom_channels") or {}).get(CONDA_FORGE) or settings.get("channel_alias")
    return f"{base.rstrip('/')}/{CONDA_FORGE}" if base else None


def _files() -> list[Path]:
    """The one that counts most first."""
    home, config = Path.home(), Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    chosen = [Path(path) for name in ("CONDARC", "MAMBARC") if (path := os.environ.get(name))]
    usual = [home / ".mambarc", home / ".condarc", home / ".conda/.condarc", config / "conda/.condarc"]
    return [
        path for path in (*chosen, *usual, Path("/etc/conda/.condarc"), Path("/etc/conda/condarc")) if path.is_file()
    ]
