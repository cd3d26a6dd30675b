import shlex
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.config.corpus import load_corpus, load_repro
from harness.config.matrix import load_config
from harness.config.run_line import parse_run_line
from harness.model.errors import BadInput
from harness.model.repros import Expectation
from tests.support.project import ROOT

CLEAN = """\"\"\"A script.\"\"\"
# /// script
# dependencies = ["numpy"]
#
# [[tool.repro-matrix.expect]]
# builds = ["toy==1.0"]
# python = "==3.10"
# outcome = ["hang"]
#
# [[tool.repro-matrix.expect]]
# builds = ["toy==2.0"]
# outcome = ["fatal"]
# ///
import toy
"""


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repros")

    def load(text, name="bug.py"):
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode(errors="replace"))
        return load_repro(folder / name)

    return load


@pytest.mark.parametrize(
    "variant",
    [
        CLEAN.replace("\n", "\r\n"),
        "\ufeff" + CLEAN,
        CLEAN.replace('"==3.10"', "3.10"),
        CLEAN.replace('["', '"').replace('"]', '"'),
        CLEAN.replace("script\n#", "script  \n#").replace("///\n", "/// \n"),
        CLEAN.replace("#\n", "\n").replace("# ", "#"),
        CLEAN.replace("hang", "Hang"),
    ],
)
def test_a_header_as_people_save_it_reads_like_a_clean_one(load, variant):
    repro = load(variant)
    assert repro.expectations[0] == Expectation(("toy==1.0",), ("hang",), "==3.10")
    assert replace(repro, source=CLEAN, digest="") == replace(load(CLEAN), digest="")
    assert repro.content == variant.encode()


def test_a_script_with_no_header_in_any_encoding_is_run_as_it_is(load):
    latin = b"# coding: latin-1\nprint('caf\xe9')\n"
    assert load(latin).content == latin


def test_a_compiler_input_loses_only_its_byte_order_mark(load):
    repro = load("\ufeff// RUN: opt %s\r\n// /// script\r\n// tool.repro-matrix.timeout = 2.5\r\n// ///\r\n", "a.mlir")
    assert (repro.words(), repro.needs, repro.budget) == (["opt", "a.mlir"], ("opt",), 2.5)
    assert repro.content.startswith(b"// RUN: opt %s\r\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace('["fatal"]', '"fatel"'), r":12: outcome: 'fatel' is not valid\. Nearest: fatal"),
        (CLEAN.replace('builds = ["toy==2', 'biulds = ["toy==2'), r":11: unknown key 'biulds'\. Nearest: builds"),
        (CLEAN.replace("toy==2.0", "toy=2"), r":11: builds: 'toy=2' is not a requirement"),
        (CLEAN.replace('# outcome = ["fatal"]\n', ""), r":10: the key 'outcome' is missing"),
        (CLEAN.replace("dependencies", "dependences"), r":3: unknown key 'dependences'"),
        (CLEAN.replace('"==3.10"', '"a"\n# python = "b"'), r":8: .*duplicate key"),
        (CLEAN.replace('"==3.10"', "oops"), r":7: the header is not valid TOML"),
        (CLEAN.replace("python = ", "python\xa0= "), r":7: .*no-break space"),
        (CLEAN.replace("repro-matrix", "repro_matrix"), r":5: unknown table 'repro_matrix'"),
        (CLEAN.replace("# ///\n", ""), r":2: this block is never closed"),
        (CLEAN * 2, r":16: a second"),
        (CLEAN.replace('["numpy"]', "[" * 5000), r":3: the header is nested too deeply"),
        (CLEAN.encode("utf-16"), r":1: not readable as text"),
        ("#" * 10_000_001, r": larger than the limit of 10 MB"),
    ],
    ids=lambda value: str(value)[-25:],
)
def test_a_malformed_header_is_named_with_its_line(load, text, message):
    with pytest.raises(BadInput, match=rf"bug\.py{message}"):
        load(text)


@given(st.integers(0, len(CLEAN)), st.integers(0, 8), st.text("#/[]{}=.,'\" \t\na3", max_size=6) | st.text(max_size=4))
def test_any_edit_gives_a_repro_or_a_message(load, at, cut, inserted):
    try:
        assert load(CLEAN[:at] + inserted + CLEAN[at + cut :]).name == "bug"
    except BadInput as error:
        assert "bug.py:" in str(error)


@given(st.lists(st.text("ab |&;<>$`'\"(){}=*", min_size=1), max_size=4))
def test_quoted_words_reach_the_tool_unchanged(words):
    command = ("opt", *words, "%s")
    assert parse_run_line("a.mlir", [f"// RUN: {shlex.join(command)}"]) == (command, ())


@pytest.mark.parametrize(
    "tail", ["| FileCheck %s", "2>&1 | FileCheck %s --check-prefix=A", "\\\n// RUN: |FileCheck %s"]
)
def test_a_filecheck_tail_is_dropped_with_a_notice(tail):
    words, (notice,) = parse_run_line("a.mlir", f"// RUN: opt --p='m(x)' %s {tail}".splitlines())
    assert words == ("opt", "--p=m(x)", "%s")
    assert "a.mlir:1: dropped the FileCheck step" in notice


@pytest.mark.parametrize(
    ("line", "message"),
    [
        *((f"opt %s {syntax} x", "is shell syntax") for syntax in ("|", "&&", ";", ">", "<", "$", "`")),
        ("opt %s | opt | FileCheck %s", "is shell syntax"),
        ("opt %s | FileCheck %s && rm x", "is shell syntax"),
        ("not opt %s", "bare name of a tool"),
        ("/bin/rm %s", "bare name of a tool"),
        ("opt %S/other.mlir %s", "'%S' is not a substitution"),
        ("opt 'open %s", "no closing quotation"),
        ("opt", "never names this file"),
        ("opt %s\n// RUN: opt %s", "a second RUN command"),
    ],
)
def test_other_shell_syntax_is_refused(line, message):
    with pytest.raises(BadInput, match=message):
        parse_run_line("a.mlir", f"// RUN: {line}".splitlines())


def test_every_bundled_repro_is_described_and_applies_to_a_family():
    repros, errors = load_corpus(ROOT / "repros")
    families = load_config(ROOT / "matrix.yaml").families.values()
    assert repros and not errors
    for repro in repros:
        assert repro.bug and repro.summary and repro.links and repro.expectations, repro.name
        assert any(map(repro.applies_to, families)), repro.name
