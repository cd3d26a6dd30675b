from collections import Counter

from harness.candidates import earlier_runs
from harness.candidates.earlier_runs import EarlierRuns, Made, files_in
from harness.model.confinement import Accesses
from harness.model.records import Record, Verdict


def made(outcome, accesses=None):
    return Made([Record("bug", "3.11.7", "toy", "2.0", Verdict(outcome))], accesses)


def outcomes(folder, *new):
    """What one command gets when it asks for the same run, once for each outcome that a new one would have."""
    runs = EarlierRuns(folder)
    return [runs.get("name", lambda each=each: made(each)).records[0].outcome for each in new]


def test_repeats_come_back_in_order_and_an_inconclusive_or_damaged_one_is_made_again(tmp_path):
    outcomes(tmp_path, "fatal", "inconclusive", "clean", "clean")
    (tmp_path / "name.4.json").write_text("{")
    assert outcomes(tmp_path, *["error"] * 5) == ["fatal", "error", "clean", "error", "error"]


def test_a_run_comes_back_with_its_accesses_and_the_files_that_it_left(tmp_path, monkeypatch):
    accesses = Accesses(written=frozenset(["./\udcff"]), listed=Counter({".": 2}), is_whole=False)

    def ask(name, attempt):
        (folder := tmp_path / attempt).mkdir()
        (folder / "in").touch()

        def make():
            (folder / "in").unlink()
            (folder / "out").write_bytes(b"\xff" + attempt.encode())
            return made("clean", accesses)

        return EarlierRuns(tmp_path / "runs").get(name, make, folder).accesses, files_in(folder)

    assert ask("small", "a") == ask("small", "b") == (accesses, {"out": b"\xffa"})
    monkeypatch.setattr(earlier_runs, "MOST_BYTES", 1)
    assert ask("large", "c") != ask("large", "d")
