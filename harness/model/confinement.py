"""How a run is kept from the user's files, and what it tried to do to them."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field, fields, replace

HERE, HOME, TEMPORARY = ".", "~", "$TMPDIR"  # how accesses name the folders that each run gets for itself


@dataclass(frozen=True)
class Confinement:
    """The terms of a run that changes nothing outside its scratch folder.

    The run finds nothing at the `hidden` paths. It may connect to its own servers and to `peers`, or to anything if
    that is None. `outputs` are folders of the harness that it may write to.

    With `sees_reads`, its accesses also have what it only looked at. That stops it at every call that names a file,
    which slows its imports. With `hides_leftovers`, a run that stumbles over what an earlier one left is made again.

    With `hides_home`, it can read only the system and its environment, and no file or variable of the user's.
    """

    hidden: frozenset[str] = frozenset()
    peers: frozenset[str] | None = frozenset()
    outputs: tuple[str, ...] = ()
    sees_reads: bool = False
    hides_leftovers: bool = True
    hides_home: bool = False

    def for_a_stranger(self) -> Confinement:
        """These terms, for code from an issue. No peer is granted, whatever the original tried to reach."""
        return replace(self, peers=frozenset(), hides_home=True)


@dataclass(frozen=True)
class Accesses:
    """What a confined run tried to do, whether or not it succeeded.

    Paths are as they would be in a run by hand: `./out` in the current folder, `~/out` at home, `$TMPDIR/out` in the
    temporary folder, or else absolute. Those of the environment and the system are left out unless they were changed.

    It opened the `written` paths for writing or changed their attributes, and `appended` to others. The `created`
    ones did not exist before. `listed` counts how often it read each folder, and `read` has all that it looked at.
    It listened on the fixed `ports`, and connected to `peers` that were not its own, of which some were `refused`.
    `uncompiled` are the Python files whose bytecode it could not save. It is not `whole` if there was too much to note.
    """

    written: frozenset[str] = frozenset()
    appended: frozenset[str] = frozenset()
    deleted: frozenset[str] = frozenset()
    created: frozenset[str] = frozenset()
    listed: Counter[str] = field(default_factory=Counter)
    read: frozenset[str] = frozenset()
    ports: frozenset[str] = frozenset()
    peers: frozenset[str] = frozenset()
    refused: frozenset[str] = frozenset()
    uncompiled: frozenset[str] = frozenset()
    is_whole: bool = True

    def __or__(self, other: Accesses) -> Accesses:
        """All that either run did."""
        names = [each.name for each in fields(self) if each.name != "is_whole"]
        joined = {name: getattr(self, name) | getattr(other, name) for name in names}
        return Accesses(**joined, is_whole=self.is_whole and other.is_whole)

    @property
    def changed(self) -> frozenset[str]:
        return self.written | self.appended | self.deleted

    @property
    def fixed_paths(self) -> frozenset[str]:
        """Those that every run would change, wherever it is started. Runs can share a log, so appending is left out."""
        return frozenset(path for path in self.written | self.deleted if path.startswith("/"))
