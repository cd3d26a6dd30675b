from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.model.errors import BadInput
from harness.model.repros import Expectation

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
        (CLEAN.replace("python = ", "python\xa0= "), r":7: the header is not valid TOML"),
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
