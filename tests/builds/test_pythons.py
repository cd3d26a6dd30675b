from types import SimpleNamespace

import pytest

from harness.builds.pythons import MACHINE, UV, PythonSource
from harness.builds.source import SourceContext
from harness.model.errors import Inconclusive
from harness.model.families import CONDA_FORGE, PYTHON


def source(machine=(), conda=None, uv=(), warnings=None):
    """With no `conda`, conda-forge cannot be reached."""

    def releases(_):
        if conda is None:
            raise Inconclusive("offline")
        return dict.fromkeys(conda)

    interpreters = SimpleNamespace(
        on_machine=lambda _: {version: SimpleNamespace(base=f"/opt/{version}") for version in machine},
        in_uv=lambda: set(uv),
        fetched=bool,
    )
    backends = SimpleNamespace(conda_forge=SimpleNamespace(releases=releases))
    warn = (warnings if warnings is not None else []).append
    return PythonSource(SourceContext(SimpleNamespace(interpreters=interpreters), backends, warn))


@pytest.mark.parametrize(
    ("makers", "expected"),
    [
        ({"machine": ["3.12.1", "3.12.2", "3.12.3"], "conda": ["3.12.1", "3.12.3"]}, [MACHINE] * 3),
        ({"machine": ["3.12.1", "3.12.3"], "conda": ["3.12.1", "3.12.3", "3.12.4"]}, [CONDA_FORGE] * 2),
        ({"conda": ["3.12.1", "3.12.2"], "uv": ["3.12.1", "3.12.3"]}, [UV] * 2),
        ({"machine": ["3.12.3"], "conda": ["3.12.1", "3.12.2"]}, [CONDA_FORGE, CONDA_FORGE, MACHINE]),
    ],
)
def test_releases_come_from_one_maker_as_far_as_possible(makers, expected):
    assert [offer.maker for offer in source(**makers).between("3.12.1", "3.12.3").values()] == expected


def test_final_releases_are_listed_in_order_even_without_conda_forge():
    warnings = []
    builds = source(["3.10.1", "3.9.2", "3.14.0rc1", "3.13.1t"], warnings=warnings).history(PYTHON)
    assert [build.version for build in builds] == ["3.9.2", "3.10.1"]
    assert all(build.is_python for build in builds) and warnings == ["offline"]
