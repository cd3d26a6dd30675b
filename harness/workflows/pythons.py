# SHIM
from harness.builds.pythons import MACHINE as MACHINE
from harness.builds.pythons import Offer as Offer
from harness.builds.pythons import PythonSource
from harness.workflows.session import Session


def offers_between(session: Session, low: str, high: str) -> dict[str, Offer]:
    return session.sources[PythonSource].between(low, high)
