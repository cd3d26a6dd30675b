import pytest

from harness.model.errors import Inconclusive
from tests.support.probing import run


def test_a_repro_that_kills_its_supervisor_gets_no_verdict():
    with pytest.raises(Inconclusive, match="was killed"):
        run("os.kill(os.getppid(), signal.SIGKILL); time.sleep(600)")


def test_a_flood_keeps_both_ends():
    verdict, evidence = run("print('first'); [print('x' * 99_999) for _ in range(1000)]; print('last')")
    assert verdict.outcome == "clean"
    assert evidence.stdout.startswith("first\n") and evidence.stdout.endswith("last\n")
    assert len(evidence.stdout) < 200_000
