import subprocess
import sys

from uv import find_uv_bin


def test_affected_names_the_bug_the_way_out_and_what_works(corpus):
    def affected(version, **options):
        uv, venv = [find_uv_bin(), "--no-cache", "--quiet"], corpus.folder / f"venv-{version}"
        subprocess.run([*uv, "venv", "--python", sys.executable, venv], check=True)
        for wheel in corpus.wheels.glob(f"toy-{version}-*"):
            subprocess.run([*uv, "pip", "install", "--no-index", "--python", venv, wheel], check=True)
        return corpus.json("affected", "--python", venv, "--stacks", "never", **options)

    corpus.run("matrix", *corpus.sources)
    found = affected("2.0")
    (bug,), (best,) = found["bugs"], found["best"]
    assert (best["requirement"], best["avoids"], best["remain"]) == ("toy==4.0", ["The planted abort"], [])
    assert bug["advice"] == best["advice"] == ["toy==4.0"]
    assert (bug["bug"], bug["nearest"]) == ("The planted abort", "toy==3.0")
    assert bug["workarounds"] == {"planted": {"skip": "Do less"}}
    assert bug["failed_workarounds"] == {"planted": {"hope": "fatal"}}
    assert affected("3.0")["bugs"] == []
    assert list(affected("none", status=1)["skipped"]) == ["planted"]
