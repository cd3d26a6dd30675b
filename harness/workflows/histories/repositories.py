# SHIM
from collections.abc import Sequence
from contextlib import ExitStack

from harness.history import repositories
from harness.workflows.session import Session


class Repositories(repositories.Repositories):
    def __init__(self, session: Session, sources: Sequence[str], held: ExitStack) -> None:
        super().__init__(session.cache, session.config.families.values(), sources, held, session.terminal.say)
