import pytest

from harness.config.repro import load_repro


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repros")

    def load(text, name="bug.py"):
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode(errors="replace"))
        return load_repro(folder / name)

    return load
