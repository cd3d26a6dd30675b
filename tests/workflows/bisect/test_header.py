from tests.support.project import PYTHON
from tests.support.wheels import ABORT, CLEAN, make_history, make_wheel


def test_the_printed_header_makes_a_script_part_of_the_corpus(project):
    make_history(project.wheels, [CLEAN, "raise OSError('a (b) \"c\"')", "raise OSError('a (b) \"c\"')", CLEAN])
    header = project.bisect("--bad", "2.0")["header"]
    assert 'builds = ["toy>=2.0,<=3.0"]' in header
    project.write("repros/new.py", header + "\nimport toy\ntoy.run()\n")
    project.write("matrix.yaml", f"pythons: {PYTHON}\nprofiles:\n  default: {{builds: toy}}\n")
    assert "0 surprises in 4 cells" in project.run("check", *project.sources).stdout


def test_the_printed_header_resolves_as_printed(project):
    for number in (8, 9, 10, 11):
        make_wheel(project.wheels, f"1.0+build.{number}", ABORT if number in (9, 10) else CLEAN)
    make_history(project.wheels, [CLEAN, CLEAN], name="dep")
    project.write("bug.py", '# /// script\n# dependencies = ["dep==1.0"]\n# ///\nimport toy\ntoy.run()\n')
    header = project.bisect("--bad", "1.0+build.9", "--with", "dep==2.0")["header"]
    project.write("repros/new.py", header + "\nimport toy\ntoy.run()\n")
    project.write("matrix.yaml", f"pythons: {PYTHON}\nprofiles:\n  default: {{builds: toy}}\n")
    assert "0 surprises in 4 cells" in project.run("check", *project.sources, "--stacks", "never").stdout
