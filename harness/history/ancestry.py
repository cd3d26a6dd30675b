"""Which commits lie before which. No date is ever consulted: dates say when a commit was made, not what holds it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence, Set


class Ancestry:
    """A graph of commits. `parents` lists each commit before its parents, and the first parent first."""

    def __init__(self, parents: Mapping[str, Sequence[str]]) -> None:
        self.parents = parents
        self._held: dict[str, frozenset[str]] = {}

    def held_by(self, tip: str) -> frozenset[str]:
        """The commit and all its ancestors."""
        if tip not in self._held:
            found, pending = {tip}, [tip]
            while pending:
                news = [parent for parent in self.parents.get(pending.pop(), ()) if parent not in found]
                found.update(news)
                pending += news
            self._held[tip] = frozenset(found)
        return self._held[tip]

    def common(self, tips: Iterable[str]) -> frozenset[str]:
        return frozenset.intersection(*map(self.held_by, tips))

    def merge_base(self, *tips: str) -> str | None:
        common = self.common(tips)
        return next((commit for commit in self.parents if commit in common), None)

    def between(self, older: str, newer: str) -> frozenset[str]:
        """What `newer` holds and `older` does not."""
        return self.held_by(newer) - self.held_by(older)

    def in_order(self, commits: Set[str]) -> list[str]:
        """Newest first."""
        return [commit for commit in self.parents if commit in commits]

    def too_early(self, tips: Iterable[str], cuts: Iterable[str]) -> list[str]:
        """Of the commits whose parents are not known, those that could change which tip holds which commit.

        A cut is harmless only if it lies before every commit that some tip lacks. Any other may hide a second way to
        such a commit, from a tip that seems not to hold it.
        """
        if not (cuts := [cut for cut in cuts if cut in self.parents]):
            return []
        common = self.common(tips)
        if unshared := [cut for cut in cuts if cut not in common]:
            return unshared
        all_cuts, harmless = frozenset(cuts), set(cuts)
        cuts_behind: dict[str, frozenset[str]] = {}
        joined = set(common)  # any other commit is of an unrelated history that was merged in whole
        for commit, parents in reversed(list(self.parents.items())):
            behind = (all_cuts & {commit}).union(*(cuts_behind[parent] for parent in parents))
            cuts_behind[commit] = behind
            if commit not in common and joined.intersection(parents):
                joined.add(commit)
                harmless &= behind
        return [cut for cut in cuts if cut not in harmless]

    def line(self, tip: str, within: Set[str], tried: Set[str]) -> list[str]:
        """A chain of parents, oldest first, from just outside `within` up to `tip`.

        It keeps to first parents, which were each the branch's state once and so tend to build. It turns off
        only where that is the one way to reach a commit that has not been `tried`.
        """
        promising: set[str] = set()
        for commit in reversed(self.in_order(within)):
            if commit not in tried or promising.intersection(self.parents[commit]):
                promising.add(commit)
        chain = [tip]
        while chain[-1] in within and (parents := self.parents[chain[-1]]):
            chain.append(next((parent for parent in parents if parent in promising), parents[0]))
        return chain[::-1]
