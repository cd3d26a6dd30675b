from tests.support.project import PYTHON
from tests.support.wheels import CLEAN, make_history


def test_the_printed_header_makes_a_script_part_of_the_corpus(project):
    make_history(project.wheels, [CLEAN, "raise OSError('a (b) \"c\"')", "raise OSError('a (b) \"c\"')", CLEAN])
    header = project.bisect("--bad", "2.0")["header"]
    assert 'builds = ["toy>=2.0,<=3.0"]' in header
    project.write("repros/new.py", header + "\nimport toy\ntoy.run()\n")
    project.write("matrix.yaml", f"pythons: {PYTHON}\nprofiles:\n  default: {{builds: toy}}\n")
    assert "0 surprises in 4 cells" in project.run("check", *project.sources).stdout
