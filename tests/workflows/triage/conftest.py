from unittest.mock import patch

import pytest

from tests.support.project import PYTHON, Project


class Quick(Project):
    """A project whose triage stops short of the reduction."""

    def triage(self, *words, status=0):
        with patch("harness.workflows.triage.run.shrink", return_value=None):
            return self.run("triage", *words, "--stacks=never", "--json", *self.sources, status=status)


@pytest.fixture
def quick(tmp_path):
    project = Quick(tmp_path / "project")
    families = "{toy: {packages: toy, modules: toy, offers: [toy-run, toy-opt], renamed: [[--new, --old]]}}"
    project.write("matrix.yaml", f"pythons: {PYTHON}\nfamilies: {families}\nimports: {{kit: kit, zoo: zoo}}\n")
    project.write("repros/.keep", "")
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        project.env.pop(name, None)
    return project
