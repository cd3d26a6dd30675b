"""Compares a clean run's output with the expected one, or with its control's, making the further runs that it takes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from harness.judge import outputs
from harness.model.digests import digest
from harness.model.judging import Judging
from harness.model.records import Agreement, Evidence, Verdict
from harness.model.repros import Repro, Rules

CONTROL_FILE = ".control.sh"
TOO_LONG = "it is too long to be kept whole"

RunAgain = Callable[[Repro], tuple[Verdict, Evidence]]


@dataclass(frozen=True)
class Compared:
    """How a run's output compares with the right one. `why_not` is the reason where that is unknown."""

    agreement: Agreement | None = None
    control_output: str | None = None
    why_not: str | None = None


def compare_run(repro: Repro, evidence: Evidence, run: RunAgain) -> Compared:
    """`run` makes one more run, in the same environment."""
    if repro.judging.expected_output or repro.judging.wrong_output:
        return _with_expected(repro, evidence, run)
    return _with_control(repro, evidence, run) if repro.judging.control else Compared()


def control_of(repro: Repro) -> Repro:
    """A shell script that has all the repro's files beside it. It stops at the first command that fails."""
    return replace(
        repro,
        filename=CONTROL_FILE,
        source=f"{repro.judging.control}\n",
        digest=digest(repro.digest, CONTROL_FILE),
        files=repro.texts,
        command=("bash", "-e", "%s"),
        arguments=(),
        form="shell",
        language="sh",
        rules=Rules(shell=True, any_crash=True),
        judging=Judging(),
        expectations=(),
    )


def _with_expected(repro: Repro, evidence: Evidence, run: RunAgain) -> Compared:
    judging = repro.judging
    likeness = outputs.against_expected(evidence.stdout, judging.expected_output, judging.wrong_output)
    has_found_it = (likeness == "same") == bool(judging.expected_output)
    if evidence.stdout_digest and not has_found_it:  # it may be in the part that was cut
        return Compared("unknown", why_not=TOO_LONG)
    if likeness == "same":
        return Compared("same")
    is_right = likeness == "reordered" and not judging.wrong_output and _order_varies(repro, evidence.stdout, run)
    return Compared("same" if is_right else "different")


def _with_control(repro: Repro, evidence: Evidence, run: RunAgain) -> Compared:
    control = control_of(repro)
    verdict, first = run(control)
    if verdict.outcome != "clean":
        ending = verdict.signature or verdict.reason
        return Compared("unknown", why_not=f"the control ended in {verdict.outcome} ({ending})")
    right = first.stdout
    if not right.strip():
        return Compared("unknown", right, "the control printed nothing on stdout")
    if evidence.stdout_digest or first.stdout_digest:
        if evidence.stdout_digest == first.stdout_digest:
            return Compared("same", right)
        return Compared("unknown", right, TOO_LONG)

    likeness = outputs.compare(evidence.stdout, right)
    if likeness == "same":
        return Compared("same", right)
    if likeness == "reordered":
        return Compared("same" if _order_varies(control, right, run) else "different", right)
    verdict, second = run(control)
    if outputs.compare(second.stdout, right) == "reordered":
        return Compared("different", right)
    unsteady = outputs.unsteady_places(right, second.stdout)
    if verdict.outcome != "clean" or unsteady is None:
        return Compared("unknown", right, "two runs of the control print different things")
    is_same = outputs.compare(evidence.stdout, right, unsteady=unsteady) == "same"
    return Compared("same" if is_same else "different", right)


def _order_varies(repro: Repro, first: str, run: RunAgain) -> bool:
    again = (run(repro)[1].stdout for _ in range(outputs.RUNS_FOR_AN_ORDER - 1))
    return any(outputs.compare(output, first) == "reordered" for output in again)
