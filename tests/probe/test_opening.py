"""Which packages a run opens."""

import subprocess
import sys
import zipfile

import pytest

from harness.probe.opening import listening
from tests.support.wheels import make_wheel


@pytest.fixture
def site(tmp_path):
    for name in ("used", "idle"):
        wheel = make_wheel(tmp_path, "1.0", name=name, files={f"{name}/data/table.txt": "1", f"{name}_alone.py": ""})
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(tmp_path / "site")
    return tmp_path / "site"


def python(site, code):
    subprocess.run([sys.executable, "-S", "-E", "-c", code], cwd=site, check=True)


@pytest.mark.parametrize(
    "code",
    [
        "import used",
        "import used_alone",
        "open('used/data/table.txt').read()",
        "import subprocess; subprocess.run(['cat', 'used-1.0.dist-info/METADATA'], capture_output=True)",
    ],
)
def test_any_file_counts_whoever_opens_it(site, code):
    python(site, "import used, used_alone, idle")  # from now on only their bytecode is opened
    with listening(site, ["idle", "used", "absent"]) as unopened:
        python(site, code)
        assert unopened() == ("idle",)


def test_nothing_is_said_of_files_that_cannot_be_heard(site, tmp_path):
    for file in [site / "idle/__init__.py", site / "idle_alone.py"]:
        file.symlink_to(file.rename(tmp_path / file.name))
    with listening(site, ["idle"]) as unopened:
        assert unopened() == ()
