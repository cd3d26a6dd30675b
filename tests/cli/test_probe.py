"""`probe`, and the machines that it must cope with."""

import platform

import pytest

from tests.support.probing import probe
from tests.support.wheels import CLEAN


@pytest.mark.parametrize(
    ("code", "words", "status"),
    [(CLEAN, [], 0), ("1/0", [], 1), ("1/0", ["--match", "Zero"], 1), ("1/0", ["--match", "Key"], 125)],
)
def test_exit_statuses_suit_git_bisect(project, code, words, status):
    record = probe(project, code, *words, status=status)
    promised = "repro python package version outcome phase signature reason stack seconds cached"
    assert set(promised.split()) <= record.keys()
    assert (record["python"], record["package"], record["cached"]) == (platform.python_version(), None, False)


def test_no_interpreter_is_no_verdict(project):
    assert probe(project, CLEAN, "--python", "3.99", status=125)["outcome"] == "unavailable"
