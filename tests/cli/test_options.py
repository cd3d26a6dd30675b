import pytest

from tests.support.wheels import CLEAN, make_history


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--repro", "conv2"], "--repro: unknown repro 'conv2'. Nearest: conv2d."),
        (["--repro", "bugg.py"], "there is no file bugg.py. Nearest: bug.py."),
        (["--build", "toy==1.1"], "--build: no build of toy matches 1.1. Nearest: 1.0."),
        (["--build", "circtt"], "unknown package 'circtt': no index or folder has it. Nearest: circt."),
        (["--build", "toy=1"], "--build: 'toy=1' does not select builds"),
        (["--profile", "quik"], "Nearest: quick."),
        (["--python", "banana"], "--python: 'banana' is not a Python"),
        (["--python", "./bug.py"], "is not a working Python"),
        (["--shard", "4/3"], "--shard: '4/3' is not a shard"),
        (["--timeout", "nan"], "--timeout: 'nan' is not a number"),
        (["--results", "bug.py"], "bug.py is a file, not a folder"),
        (["--find-links", "nowhere"], "there is no folder nowhere"),
        (["--frsh"], "Nearest: --fresh."),
        ([word for n in range(100_001 // 50 + 1) for word in ("--python", f"3.{n}")], "the limit is 100,000"),
    ],
)
def test_bad_input_names_its_cause_before_anything_is_installed(project, words, message):
    make_history(project.wheels, [CLEAN] * (50 if len(words) > 100 else 1))
    assert message in project.run(*project.matrix_words(*words), status=2).stderr
    assert not (project.folder / "cache/envs").exists()
