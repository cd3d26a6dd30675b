import pytest

from harness.cli import bisect
from harness.model.errors import BadInput
from tests.support.commands import run_here


def test_the_repro_is_given_once():
    with pytest.raises(BadInput, match="FILE or --repro, not both"):
        run_here(bisect, "one.py", "--repro", "other.py")
