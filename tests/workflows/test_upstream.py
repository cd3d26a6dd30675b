import json

import pytest

from harness.cli.main import main
from harness.store.results import Results
from tests.support.histories import History, Submodule, hosting
from tests.support.project import PYTHON
from tests.support.records import record, stored
from tests.support.wheels import make_wheel

# The bug is in u5 to u11. By the days of their bumps, `early` and `late` would put the break in u7 to u8.
PINS = {
    "early": {"1.0": ("u2", 6), "2.0": ("u9", 10), "3.0": ("u14", 15)},
    "late": {"1.0": ("u1", 2), "1.5": ("u4", 4), "2.0": ("u6", 8), "3.0": ("u11", 12), "4.0": ("u13", 20)},
}
MEASURED = {"early": {"1.0": "clean", "2.0": "hang", "3.0": "clean"}, "late": {"1.0": "clean", "2.0": "hang"}}


@pytest.fixture
def vendors(tmp_path, monkeypatch):
    """`early` pins by a submodule. `late` names a commit of `middle` in a file, and that names the upstream's."""
    for name, value in hosting(tmp_path / "host").items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("harness.cli.upstream.update_reports", lambda *_: None)
    base, early, middle, late = (History(tmp_path / "host" / name) for name in ("base", "early", "middle", "late"))
    for n in range(1, 16):
        base.commit(f"u{n}\n\nShare the arena." if n in (1, 5) else f"u{n}", day=n)
    ids = base.write()
    for version, (pin, day) in PINS["early"].items():
        early.commit(version, {"base": Submodule(ids[pin])}, tag=f"v{version}", day=day)
    for version, (pin, day) in PINS["late"].items():
        middle.commit(version, {"deps": f"OTHER = {'a' * 40}\nBASE = {ids[pin]}\n"}, day=day)
        make_wheel(tmp_path / "wheels", version, name="late")
    for version, commit in middle.write().items():
        late.commit(version, {"pin": commit}, tag=f"v{version}", day=PINS["late"][version][1])
    early.write(), late.write()
    (tmp_path / "matrix.yaml").write_text(f"""
families:
  early: {{packages: early, repository: {early.url}, upstream: {{repository: {base.url}, submodule: base}}}}
  late:
    packages: late
    repository: {late.url}
    refs: {{ref: "v{{version}}"}}
    upstream:
      - {{repository: {middle.url}, file: [moved, pin]}}
      - {{repository: {base.url}, via: {middle.url}, file: deps, pattern: 'BASE = (\\w+)'}}
""")
    return ids


def ask(tmp_path, capsys, measured, *words, status=0):
    cells = [(package, version, outcome) for package, own in measured.items() for version, outcome in own.items()]
    stored(tmp_path / "results", [record(v, o, PYTHON, package=p, stderr="error: arena lost") for p, v, o in cells])
    usual = ["bug.py", "--no-index", "--find-links", "wheels", "--cache-dir", "cache", "--json"]
    assert main(["upstream", *usual, *words]) == status
    return json.loads(capsys.readouterr().out)


def test_two_vendors_are_crossed_by_ancestry_and_the_best_next_build_is_named(vendors, tmp_path, capsys):
    broke, fixed = ask(tmp_path, capsys, MEASURED, "--suspects")["crossings"]
    ends = [[each["range"][key] for key in ("good", "bad", "commits", "exact")] for each in (broke, fixed)]
    assert ends == [[vendors["u2"], vendors["u6"], 4, True], [vendors["u14"], vendors["u9"], 5, True]]
    assert [vendor["range"]["commits"] for vendor in broke["vendors"]] == [7, 5]
    assert (broke["next_build"], fixed["next_build"]) == ("late==1.5", None)
    assert [[suspect["commit"] for suspect in each["suspects"]] for each in (broke, fixed)] == [[vendors["u5"]], []]
    assert Results(tmp_path / "results").upstreams["bug"].crossings[0].range.bad == vendors["u6"]


def test_ranges_that_share_no_commit_are_a_contradiction(vendors, tmp_path, capsys):
    measured = {"early": {"1.0": "clean", "2.0": "hang"}, "late": {"3.0": "clean", "4.0": "hang"}}
    clones = [word for name in ("base", "early", "middle", "late") for word in ("--source", f"host/{name}")]
    (broke,) = ask(tmp_path, capsys, measured, *clones, "--offline", status=1)["crossings"]
    assert (broke["contradiction"], broke["range"], len(broke["vendors"])) == (True, None, 2)
    assert "early (1.0 to 2.0) and late (3.0 to 4.0) contradict" in broke["sentence"]


def test_without_the_upstreams_history_the_pins_are_given_and_nothing_is_crossed(vendors, tmp_path, capsys):
    (tmp_path / "host/base").rename(tmp_path / "gone")
    (broke,) = ask(tmp_path, capsys, {"early": {"1.0": "clean", "2.0": "hang"}}, status=1)["crossings"]
    (vendor,) = broke["vendors"]
    assert (broke["range"], vendor["range"]["good"], vendor["range"]["bad"]) == (None, vendors["u2"], vendors["u9"])
    assert "cannot fetch" in broke["notes"][0]


def test_without_the_history_two_vendors_pins_still_bound_the_change(vendors, tmp_path, capsys):
    (tmp_path / "host/base").rename(tmp_path / "gone")
    released = {("early", "1.0"): "06", ("early", "2.0"): "10", ("late", "1.0"): "02", ("late", "2.0"): "08"}
    records = [
        record(version, MEASURED[package][version], PYTHON, package=package, released=f"2025-01-{day}T00:00:00Z")
        for (package, version), day in released.items()
    ]
    stored(tmp_path / "results", records)
    (broke,) = ask(tmp_path, capsys, {}, status=1)["crossings"]
    assert (broke["range"], broke["bounds"]["good"], broke["bounds"]["bad"]) == (None, vendors["u2"], vendors["u6"])
    assert "may not be the narrowest" in broke["notes"][0]


def test_the_repro_is_given_once(capsys):
    assert main(["upstream", "bug.py", "--repro", "other"]) == 2
    assert "give one FILE" in capsys.readouterr().err
