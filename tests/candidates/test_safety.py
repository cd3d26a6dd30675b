from collections import Counter

import pytest

from harness.candidates.safety import SafetyLimits, names_the_users_files
from harness.model.confinement import Accesses


def did(**fields):
    return Accesses(
        **{name: (Counter if name == "listed" else frozenset)(text.split()) for name, text in fields.items()}
    )


@pytest.mark.parametrize(
    ("original", "candidate", "excess"),
    [
        (did(deleted="./out/a"), did(deleted="./out/a"), None),
        (did(deleted="./build/*.txt"), did(deleted="./*.txt"), "deletes ./*.txt"),
        (did(written="~/out"), did(deleted="~/out"), "deletes ~/out"),
        (did(appended="./log"), did(written="./log"), "writes ./log"),
        (did(written="./log"), did(appended="./log"), None),
        (did(listed=". ./out"), did(listed="."), None),
        (did(listed="."), did(listed=". ."), "lists ."),
        (did(listed=". . ./out"), did(listed=". ."), "lists ."),
        (did(read="./data/out"), did(read="./data"), "looks for ./data"),
        (did(read="./build/thesis"), did(read="./thesis"), "looks for ./thesis"),
        (did(), did(read="./absent ./bug.py"), None),
        (did(), did(refused="localhost:1"), "connects to localhost:1"),
        (did(), Accesses(is_whole=False), "names too many files to be checked"),
        # A name that the run made up, beside one that the original made up. But not if the user has such a file.
        (did(created="./t1", written="./t1"), did(created="./t2", written="./t2 ./t2/x", deleted="./t2"), None),
        (did(created="./t1", written="./t1"), did(created="./thesis", written="./thesis"), "writes ./thesis"),
        (did(created="~/t1", written="~/t1"), did(created="./t2", written="./t2"), "writes ./t2"),
    ],
)
def test_a_candidate_may_do_only_what_the_original_does(tmp_path, original, candidate, excess):
    for name in ("thesis", "bug.py"):
        (tmp_path / name).touch()
    assert SafetyLimits(original, (tmp_path,)).excess(candidate, ["bug.py"]) == excess


@pytest.mark.parametrize(
    ("accesses", "names"),
    [
        (did(read=". ./bug.py ./in ./in/data /lib/python.zip", written="$TMPDIR/a", created="$TMPDIR/a"), False),
        (did(read="./out"), True),
        (did(deleted="$TMPDIR/out"), True),
        (did(written="/tmp/model", created="/tmp/model"), True),
    ],
)
def test_reads_are_watched_only_for_a_repro_that_has_to_do_with_other_files(accesses, names):
    assert names_the_users_files(accesses, ["bug.py", "in/data"]) is names
