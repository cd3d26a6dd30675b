import json

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from harness.config.matrix import json_schema, load_config
from harness.model.errors import BadInput
from tests.support.project import ROOT

CLEAN = """pythons: ["3.10"]
families:
  toys:
    packages: [toy-compiler]
profiles:
  default:
    builds: [toys]
"""


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("config") / "matrix.yaml"

    def load(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode(errors="replace"))
        return load_config(path)

    return load


@pytest.mark.parametrize(
    "variant",
    [
        CLEAN.replace("\n", "\r\n"),
        "\ufeff" + CLEAN,
        CLEAN.encode("utf-16"),
        CLEAN.replace('"3.10"', "3.10"),
        CLEAN.replace("[", "").replace("]", ""),
        CLEAN.replace("toy-compiler", "Toy_Compiler").replace("  toys:", "  Toys:"),
        CLEAN.replace("\n", "  # why\n") + "bisect:\n",
        "---\n" + CLEAN.replace('"3.10"', "python3.10"),
        CLEAN.replace("packages: [toy-compiler]", "<<: {packages: toy.compiler}"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(load, variant):
    config = load(variant)
    assert config.pythons == ("3.10",)
    assert config.families == load(CLEAN).families
    assert config.family_of("TOY.compiler").name == "toys"
    assert list(config.profiles["default"].builds) == ["toys"]


BOMB = "a0: &a0 [x, x, x, x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 5}]\n" for n in range(1, 15))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("    packages", "\tpackages"), r":4: a tab"),
        (CLEAN.replace("pythons: ", "pythons:\xa0"), r":2: mapping values are not allowed here"),
        (CLEAN + "pythons: 3.9\n", r":8: duplicate key 'pythons', first given on line 1"),
        (CLEAN.replace("packages", "pakages"), r":4: unknown key 'pakages'\. Nearest: packages"),
        (CLEAN + "    workarounds: maybe\n", r":8: workarounds: should be a valid boolean"),
        (CLEAN.replace('["3.10"]', "\n - 3.9\n - three"), r":3: pythons: 'three' is not a Python"),
        (CLEAN.replace("    builds: [toys]", "    repros: x"), r":6: the key 'builds' is missing"),
        (CLEAN.replace("profiles", "  more: {packages: toy-compiler}\nprofiles"), r":5: .* already in the family toys"),
        (CLEAN.replace("profiles", "    refs: {ref: '{2}'}\nprofiles"), r":5: .*\{2\} cannot be filled in"),
        (CLEAN.replace("profiles", "    python-api: {sesion: x}\nprofiles"), r":5: .*'sesion'\. Nearest: session"),
        (CLEAN + "format: 2\n", r":8: this release reads format 1"),
        (CLEAN + "corpus: gone\n", r":8: there is no folder"),
        ("- a list\n", r":1: the file should hold keys"),
        ("a: [unclosed\n", r":2: expected ',' or '\]'"),
        (b"# caf\xe9\n", "Save it as UTF-8"),
        ("a: " + "[" * 5000, "nested deeper than the limit of 20"),
        ("a: &a [*a]", "nested deeper than the limit of 20"),
        ("a: &a x\nb: [" + "*a, " * 201 + "]", "limit of 200 aliases"),
        (BOMB, "limit of 20,000 values"),
        ("#" * 1_000_001, "limit of 1 MB"),
    ],
    ids=lambda value: str(value)[-25:],
)
def test_a_mistake_is_named_with_its_line(load, content, message):
    with pytest.raises(BadInput, match=rf"matrix\.yaml.*{message}"):
        load(content)


@given(
    st.integers(0, len(CLEAN)),
    st.integers(0, 8),
    st.text(":-[]{}&*!?<,#'\" \t\n~a3.", max_size=6) | st.text(max_size=4),
)
def test_any_edit_gives_a_config_or_a_message(load, at, cut, inserted):
    try:
        assert load(CLEAN[:at] + inserted + CLEAN[at + cut :]).pythons
    except BadInput as error:
        assert "matrix.yaml:" in str(error)


def test_the_shipped_schema_is_current_and_agrees_with_the_reader():
    schema = json.loads((ROOT / "matrix.schema.json").read_text())
    assert schema == json_schema(), "regenerate it as docs/development.md says"
    yaml = YAML(typ="safe")
    for text in ((ROOT / "matrix.yaml").read_text(), "pythons: 3.10"):
        jsonschema.validate(yaml.load(text), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.load(CLEAN.replace("packages", "pakages")), schema)


def test_a_file_that_extends_the_bundled_one_has_its_families_but_for_those_it_replaces(tmp_path):
    (tmp_path / "matrix.yaml").write_text(
        "extends: bundled\nfamilies: {mine: {packages: iree-base-runtime, in-step: circt}}"
    )
    config = load_config(tmp_path / "matrix.yaml")
    assert "iree-compile" in config.family_of("iree-base-compiler").offers and "numpy" in config.imports
    assert config.family_of("iree-base-runtime").name == "mine" and "iree-rt" not in config.families
    assert config.families["mine"].partners[0].name == "circt" and not config.profiles


def test_a_file_that_extends_the_bundled_one_suspects_the_same_packages_last(tmp_path):
    (tmp_path / "matrix.yaml").write_text("extends: bundled\nimports: {helper: my-helper}")
    supporting = load_config(tmp_path / "matrix.yaml").supporting
    assert {"numpy", "my-helper"} <= set(supporting) and "pyarrow" not in supporting
