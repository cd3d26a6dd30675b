from harness.model.claims import Claim
from harness.model.records import Evidence, Verdict
from harness.model.repros import Repro
from harness.runner.respelling import Speller

ROWS = [["--chip", "--hip-target", "--rocm-target"], ["--fast", "--quick"]]
SOURCE = "cc --hip-target=x --hip-target-features=y --fast"


def spelled(accepted, *, claim=Claim(), sought=()):
    """The outcome, the changes that it took, and whether each run counted as edited."""
    edited = []

    def run(repro, is_edited):
        edited.append(is_edited)
        flags = [word.partition("=")[0] for word in repro.source.split()[1:]]
        unknown = [flag for flag in flags if flag not in (*accepted, "--hip-target-features")]
        stderr = "".join(f"cc: Unknown command line argument '{flag}'.  Try: 'cc --help'\n" for flag in unknown)
        return Verdict("error", refusal=True) if unknown else Verdict("clean"), Evidence(stderr=stderr)

    speller = Speller(ROWS, run, sought)
    verdict, _ = speller(Repro("bug", "bug.sh", SOURCE, "", claim=claim))
    return speller.noted(verdict), speller.pairs, edited


def test_each_refused_flag_is_tried_in_its_other_spellings_and_that_is_noted():
    verdict, pairs, edited = spelled(["--rocm-target", "--quick"])
    assert pairs == (("--hip-target", "--rocm-target"), ("--fast", "--quick")) and edited == [False, True, True, True]
    assert verdict.outcome == "clean" and "--rocm-target in place of --hip-target" in verdict.reason


def test_an_accepted_spelling_is_left_alone_and_a_refusal_stands_if_none_is():
    assert spelled(["--hip-target", "--fast"]) == (Verdict("clean"), (), [False])
    assert spelled(["--fast"])[:2] == (Verdict("error", refusal=True), ())


def test_a_refusal_that_is_the_very_bug_is_not_spelled_away():
    assert spelled(["--chip", "--fast"], sought=["Unknown command"])[2] == [False]
    assert spelled(["--chip", "--fast"], claim=Claim(error="Unknown command line argument '--hip-target'"))[2] == [
        False
    ]
