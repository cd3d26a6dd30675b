"""Made-up records, for the code that only reads them."""

from dataclasses import replace

from harness.model.records import FAILURES, VERDICTS, Record, Verdict
from harness.model.repros import Repro
from harness.store.codec import PART_OF
from harness.store.results import Results
from harness.store.views import newest_per_cell


def record(version, outcome, python="3.11.7", repro="bug", package="toy", **fields):
    usual = {"family": package, "platform": "linux-x86_64", "counts": {outcome: 1} if outcome in VERDICTS else {}}
    usual |= {"phase": "body", "signature": f"some {outcome}"} if outcome in FAILURES else {}
    return changed(Record(repro, python, package, version, Verdict(outcome)), **usual | fields)


def changed(record, **flat):
    """The record with other values in some of its flat fields. Nothing is checked."""
    for name, value in flat.items():
        if part := PART_OF[name]:
            name, value = part, replace(getattr(record, part), **{name: value})
        record = replace(record, **{name: value})
    return record


def stored(folder, records, repros=()):
    """Adds the records to a folder, as one run."""
    results = Results(folder)
    for repro in repros:
        results.note_repro(repro)
    for each in records:
        results.add(each)
    return results


class InMemory:
    """Results for an `Overview`, with no folder. `builds` are the history of each package's own family."""

    def __init__(self, records, repros=(), builds=()):
        self.records = list(records)
        self._repros = {repro.name: repro for repro in repros}
        self._builds = builds

    def newest(self):
        return newest_per_cell(self.records)

    def scripts(self):
        return {}

    def repro(self, name, code_digest):
        return self._repros.get(name) or Repro(name, name, "", code_digest)

    def history(self, family):
        return [build for build in self._builds if build.package == family]


def holds(new, old):
    """Whether JSON data has all that older data had, at any depth. It may have more fields."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old
