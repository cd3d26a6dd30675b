# SHIM
from harness.judge import Judge
from harness.judge.criteria.criterion import NoCriterion
from harness.judge.failures import KnownFailures
from harness.model.repros import Expectation


def Expected(symptoms: tuple[Expectation, ...]) -> Judge:
    return Judge(NoCriterion(), KnownFailures(symptoms))
