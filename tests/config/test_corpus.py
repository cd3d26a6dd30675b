from harness.config.corpus import load_corpus, may_have, read_corpus
from harness.config.matrix import load_config
from tests.support.project import ROOT


def test_every_bundled_repro_is_described_and_applies_to_a_family():
    repros, errors = load_corpus(ROOT / "repros")
    families = load_config(ROOT / "matrix.yaml").families.values()
    assert repros and not errors
    for repro in repros:
        assert repro.bug and repro.summary and repro.links and repro.expectations, repro.name
        assert not any("left out" in notice for notice in repro.notices), repro.name
        assert any(map(repro.applies_to, families)), repro.name


def test_links_may_be_labelled_or_plain(tmp_path):
    keys = ["fix = 'https://a.org/3'", "links = ['https://a.org/4']", "report = ['https://a.org/1', 'https://a.org/2']"]
    (tmp_path / "bug.py").write_text("\n# ".join(["# /// script", "[tool.repro-matrix]", *keys, "///"]))
    (repro,), _ = load_corpus(tmp_path)
    assert [(link[-1], repro.link_roles.get(link)) for link in repro.links] == [
        ("1", "report"),
        ("2", "report"),
        ("3", "fix"),
        ("4", None),
    ]


WITH_WORKAROUNDS = '# /// script\n# [tool.repro-matrix.workarounds]\n# calm = "Do less"\n# ///\n'


def test_a_workarounds_file_runs_in_the_scripts_place_and_is_no_repro(tmp_path):
    (tmp_path / "bug.py").write_text(WITH_WORKAROUNDS + "import helper\n")
    (tmp_path / "bug.calm.py").write_text("import numpy\n")
    (tmp_path / "helper.py").write_text("")
    (repro,), errors = load_corpus(tmp_path)
    assert not errors and repro.notices == ("bug takes helper.py with it",)
    assert (repro.words(), repro.words("calm")) == (["python", "bug.py"], ["python", "bug.calm.py"])
    assert repro.contents["bug.calm.py"] == b"import numpy\n" and repro.imports == ("numpy",)
    assert list(repro.as_run().texts) == ["bug.py", "helper.py"]
    (tmp_path / "bug.calm.py").write_text("import numpy, gc\n")
    assert load_corpus(tmp_path)[0][0].code_digest != repro.code_digest


def test_a_workaround_with_no_file_is_an_argument_unless_the_script_cannot_see_it(tmp_path):
    (tmp_path / "deaf.py").write_text(WITH_WORKAROUNDS + "pass\n")
    (tmp_path / "hears.py").write_text(WITH_WORKAROUNDS + "import sys; sys.argv[1:] or 1 / 0\n")
    (deaf, hears), _ = load_corpus(tmp_path)
    assert hears.words("calm") == ["python", "hears.py", "calm"]
    assert (deaf.workarounds, deaf.notices) == ({}, ("deaf: workarounds left out, for want of deaf.calm.py",))


def test_no_file_is_run_or_passed_over_without_a_word(tmp_path):
    files = {"bug.py": "import helper", "helper.py": "", "tidy.sh": "true", "fetch.sh": "pip install toy", "a.ll": ""}
    files |= {"old/notes.py": "", "old/bug.py": "", "new/kept.py": "# /// script\n# ///\n"}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    corpus = read_corpus(tmp_path)
    assert [repro.name for repro in corpus.repros] == ["bug", "kept", "notes", "tidy.sh"] and not corpus.errors
    assert sorted(notice.split()[0] for notice in corpus.notices.values()) == ["old/notes.py", "tidy.sh"]
    assert sorted(corpus.skipped) == ["a.ll", "fetch.sh", "helper.py", "old/bug.py"]

    corpus = read_corpus(tmp_path, exclude=["*.sh", "./old/", "a.ll", "helper.py"])
    assert ([repro.name for repro in corpus.repros], corpus.notices, corpus.skipped) == (["bug", "kept"], {}, {})


def test_a_name_is_looked_for_as_the_corpus_gives_it(tmp_path):
    (tmp_path / "deep").mkdir()
    for name in ("plain.py", "deep/main.py", "notes.txt"):
        (tmp_path / name).write_text("pass\n")
    found = [name for name in ("deep", "main", "notes", "plain") if may_have(tmp_path, name)]
    assert found == [repro.name for repro in read_corpus(tmp_path).repros] == ["deep", "plain"]
