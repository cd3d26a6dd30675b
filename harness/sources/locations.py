"""Where the user's uv and pip settings say that wheels come from."""

from __future__ import annotations

import configparser
import os
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit, urlunsplit

from harness.model.errors import BadInput
from harness.model.settings import Locations, Options
from harness.system.files import local_path

_NETWORK_KEYS = (
    *("index-strategy", "keyring-provider", "native-tls", "system-certs", "allow-insecure-host", "torch-backend"),
    *("http-proxy", "https-proxy", "no-proxy", "concurrent-downloads"),
    *("python-downloads", "python-install-mirror", "python-downloads-json-url"),
)


@dataclass
class _Settings:
    """What one tool's settings, uv's or pip's, say about where wheels are."""

    default: str | None = None
    extra: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    no_index: bool = False
    offline: bool = False
    strategy: str | None = None
    ignored: dict[str, tuple[int, ...]] = field(default_factory=dict)


def find_locations(options: Options) -> Locations:
    uv, pip = _uv_settings(), _pip_settings()
    uv_env: dict[str, str] = {}
    if not (uv.default or uv.extra):
        uv.default, uv.extra = pip.default, [url for url in pip.extra if _exists(url)]
        uv.no_index |= pip.no_index
        if uv.default:
            uv_env["UV_DEFAULT_INDEX"] = uv.default
        if uv.extra:  # pip looks in every index and takes the best version
            uv.strategy = uv.strategy or "unsafe-best-match"
            uv_env |= {"UV_INDEX": " ".join(uv.extra), "UV_INDEX_STRATEGY": uv.strategy}
    carried = [] if uv.links else [link for link in pip.links if _exists(link)]
    links = tuple(dict.fromkeys([*options.links, *uv.links, *carried]))
    return Locations(
        default_index=uv.default,
        extra_indexes=tuple(uv.extra),
        first_index_wins=uv.strategy in (None, "first-index"),
        links=links,
        no_index=options.no_index or uv.no_index,
        offline=options.offline or uv.offline,
        archive=options.archive,
        uv_env=uv_env,
        uv_settings=_nearest_settings(),
        ignored_statuses={url: (403,) for url in [uv.default or "", *uv.extra] if _is_pytorchs(url)} | uv.ignored,
    )


def _is_pytorchs(url: str) -> bool:
    """That index answers 403 for a package that it lacks, and uv goes on to the next."""
    return "pytorch" in (urlsplit(url).hostname or "").split(".")


def _nearest_settings() -> dict[str, object]:
    """What uv's nearest file says about reaching indexes. The rest of a project's settings are about that project."""
    path, top = next(_uv_files(), (Path(), {}))
    settings = _about_indexes(top, path.parent)
    if pip := _about_indexes(top.get("pip", {}), path.parent):
        settings["pip"] = pip
    return settings


def _about_indexes(table: dict[str, Any], base: Path) -> dict[str, object]:
    settings = {key: table[key] for key in _NETWORK_KEYS if key in table}
    if "index" in table:
        settings["index"] = [{**index, "url": as_url(index["url"], base)} for index in table["index"]]
    if "index-url" in table:
        settings["index-url"] = as_url(table["index-url"], base)
    if "extra-index-url" in table:
        settings["extra-index-url"] = [as_url(url, base) for url in table["extra-index-url"]]
    return settings


def as_url(location: str, base: Path = Path()) -> str:
    return location if "://" in location else (base / Path(location).expanduser()).resolve().as_uri()


def _exists(url: str) -> bool:
    """pip passes over a folder that is missing, where uv would stop."""
    path = local_path(url)
    return path is None or path.exists()


def _true(text: str | None) -> bool:
    return (text or "").lower() in ("1", "true", "yes", "on")


def _uv_settings() -> _Settings:
    env = os.environ
    found = _Settings(offline=_true(env.get("UV_OFFLINE")), strategy=env.get("UV_INDEX_STRATEGY"))
    if default := env.get("UV_DEFAULT_INDEX") or env.get("UV_INDEX_URL"):
        found.default = _named(default)
    found.extra = list(map(_named, f"{env.get('UV_INDEX', '')} {env.get('UV_EXTRA_INDEX_URL', '')}".split()))
    found.links = [as_url(link.strip()) for link in env.get("UV_FIND_LINKS", "").split(",") if link.strip()]
    for path, top in _uv_files():
        try:
            for table in (top.get("pip", {}), top):
                _add_uv_table(found, table, path.parent)
        except (AttributeError, KeyError, TypeError):
            raise BadInput(f"{path}: its index settings are not as uv expects them.") from None
    return found


def _add_uv_table(found: _Settings, table: dict[str, Any], base: Path) -> None:
    for index in table.get("index", []):
        url = _with_login(as_url(index["url"], base), index.get("name"))
        if "ignore-error-codes" in index:
            found.ignored.setdefault(url, tuple(index["ignore-error-codes"]))
        if index.get("default"):
            found.default = found.default or url
        elif not index.get("explicit"):
            (found.links if index.get("format") == "flat" else found.extra).append(url)
    if "index-url" in table:
        found.default = found.default or as_url(table["index-url"], base)
    found.extra += [as_url(url, base) for url in table.get("extra-index-url", [])]
    found.links += [as_url(link, base) for link in table.get("find-links", [])]
    found.no_index |= bool(table.get("no-index"))
    found.offline |= bool(table.get("offline"))
    found.strategy = found.strategy or table.get("index-strategy")


def _uv_files() -> Iterator[tuple[Path, dict[str, Any]]]:
    """uv's configuration files, the one that counts most first."""
    if chosen := os.environ.get("UV_CONFIG_FILE"):
        yield Path(chosen), _read_toml(Path(chosen)) or {}
        return
    if _true(os.environ.get("UV_NO_CONFIG")):
        return
    project = [folder / name for folder in (Path.cwd(), *Path.cwd().parents) for name in _PROJECT_FILES]
    system = [folder / "uv/uv.toml" for folder in (*_system_config_folders(), Path("/etc"))]
    for candidates in (project, [_user_config_folder() / "uv/uv.toml"], system):
        for path in candidates:
            if (table := _read_toml(path)) is not None:
                yield path, table
                break


_PROJECT_FILES = ("uv.toml", "pyproject.toml")


def _read_toml(path: Path) -> dict[str, Any] | None:
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError:
        return None
    except ValueError as error:
        if path.name == "pyproject.toml":
            return None  # uv, too, only warns
        raise BadInput(f"{path}: not valid TOML: {error}.") from None
    return table.get("tool", {}).get("uv") if path.name == "pyproject.toml" else table


def _named(index: str) -> str:
    """An index given as URL or as NAME=URL."""
    named = re.fullmatch(r"([\w.-]+)=(.+)", index)
    return _with_login(as_url(named[2]), named[1]) if named else as_url(index)


def _with_login(url: str, name: str | None) -> str:
    prefix = "UV_INDEX_" + re.sub(r"\W", "_", name or "").upper()
    login = [quote(os.environ.get(f"{prefix}_{part}", ""), safe="") for part in ("USERNAME", "PASSWORD")]
    parts = urlsplit(url)
    if not name or not any(login) or "@" in parts.netloc:
        return url
    return urlunsplit(parts._replace(netloc=f"{':'.join(login)}@{parts.netloc}"))


def _user_config_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")


def _system_config_folders() -> list[Path]:
    return [Path(folder) for folder in (os.environ.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(":")]


def _pip_settings() -> _Settings:
    chosen = os.environ.get("PIP_CONFIG_FILE")
    files = [*(folder / "pip/pip.conf" for folder in _system_config_folders()), Path("/etc/pip.conf")]
    files += [Path.home() / ".pip/pip.conf", _user_config_folder() / "pip/pip.conf"]
    files += [Path(venv, "pip.conf") for venv in [os.environ.get("VIRTUAL_ENV")] if venv]
    parser = configparser.RawConfigParser(strict=False)
    try:
        if chosen != os.devnull:
            parser.read([*files, *filter(None, [chosen])], encoding="utf-8-sig")
    except (configparser.Error, UnicodeError) as error:
        raise BadInput(f"cannot read pip's settings: {str(error).splitlines()[0]}") from None
    sections = [name for name in ("global", "install") if parser.has_section(name)]
    values = {key.replace("_", "-"): value for name in sections for key, value in parser.items(name)}

    def words(key: str) -> list[str]:
        return (os.environ.get("PIP_" + key.upper().replace("-", "_")) or values.get(key, "")).split()

    return _Settings(
        default=next(map(as_url, words("index-url")), None),
        extra=list(map(as_url, words("extra-index-url"))),
        links=list(map(as_url, words("find-links"))),
        no_index=_true("".join(words("no-index"))),
    )
