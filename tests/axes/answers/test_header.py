from tests.support.project import PYTHON
from tests.support.wheels import ABORT, CLEAN, make_history, make_wheel


def test_the_printed_header_makes_a_script_part_of_the_corpus(project):
    make_history(project.wheels, [CLEAN, "raise OSError('a (b) \"c\"')", "raise OSError('a (b) \"c\"')", CLEAN])
    header = project.bisect("--bad", "2.0")["header"]
    assert 'builds = ["toy>=2.0,<=3.0"]' in header
    assert 'builds = ["toy==2.0"]' in project.bisect("--good", "1.0", "--bad", "2.0")["header"]
    project.write("repros/new.py", header + "\nimport toy\ntoy.run()\n")
    project.write("matrix.yaml", f"pythons: {PYTHON}\nprofiles:\n  default: {{builds: toy}}\n")
    assert "4 runs, as expected" in project.run("check", *project.sources).stdout


def test_the_printed_header_resolves_as_printed(project):
    for number in (8, 9, 10, 11):
        make_wheel(project.wheels, f"1.0+build.{number}", ABORT if number in (9, 10) else CLEAN)
    make_history(project.wheels, [CLEAN, CLEAN], name="dep")
    project.write("bug.py", '# /// script\n# dependencies = ["dep==1.0"]\n# ///\nimport toy\ntoy.run()\n')
    header = project.bisect("--bad", "1.0+build.9", "--with", "dep==2.0")["header"]
    project.write("repros/new.py", header + "\nimport toy\ntoy.run()\n")
    project.write("matrix.yaml", f"pythons: {PYTHON}\nprofiles:\n  default: {{builds: toy}}\n")
    assert "4 runs, as expected" in project.run("check", *project.sources, "--stacks", "never").stdout


def test_the_printed_header_has_no_hole_at_a_rename_and_leaves_an_unfixed_bug_open(project):
    make_history(project.wheels, [CLEAN, *[ABORT] * 6], name="old")
    make_history(project.wheels, [ABORT] * 6, name="new")
    project.write("matrix.yaml", "families: {toy: {packages: [old, new]}}\n")
    project.write("bug.py", "try:\n    import old as toy\nexcept ImportError:\n    import new as toy\ntoy.run()\n")
    assert 'builds = ["old>=2.0", "new"]' in project.bisect("--bad", "7.0")["header"]


def test_a_wrong_value_is_expected_by_the_words_of_its_comparison(project):
    wrong = "raise SystemExit('[FAILED] result[0]: element at index 0 (2) does not match the expected (-2)')"
    make_history(project.wheels, [CLEAN, wrong])
    printed = project.run(*project.bisect_words("--good", "1.0", "--bad", "2.0")).stdout
    assert '# match = "does not match the expected"' in printed
