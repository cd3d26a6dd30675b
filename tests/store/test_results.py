import json
import shutil
from pathlib import Path

import pytest

from harness import load_records
from harness.store.codec import decode, encode
from harness.store.results import Results, merge
from tests.support.records import holds, record, stored
from tests.support.wheels import make_wheel

FORMAT_1 = Path(__file__).with_name("format-1")


def test_results_in_format_1_open_whole():
    """The folder was written by the first release. It must never be regenerated."""
    results = Results(FORMAT_1)
    assert not results.warnings
    lines = [json.loads(line) for path in FORMAT_1.iterdir() for line in path.read_text().splitlines()]
    assert {line["kind"] for line in lines} == {"record", "repro", "history", "bisection"}
    for line in lines:
        assert holds(json.loads(encode(decode(json.dumps(line).encode()))), line)
    frame = load_records(FORMAT_1)
    assert dict(zip(frame["version"], frame["outcome"], strict=True)) == {"0.14.2": "clean", "0.15.0": "fatal"}


@pytest.mark.parametrize(
    "damage", [b'{"format":1,"kind":"rec', b"\0\0\0", b"[]", b'{"format":1,"kind":"record","repro":3}']
)
def test_a_damaged_line_costs_only_itself(tmp_path, damage):
    stored(tmp_path, [record("1.0", "clean"), record("2.0", "hang")])
    (file,) = tmp_path.iterdir()
    first, second = file.read_bytes().splitlines()
    file.write_bytes(b"\r\n".join([first, damage, second]))
    results = Results(tmp_path)
    assert [each.outcome for each in results.records] == ["clean", "hang"]
    assert results.warnings == [f"{file}:2: passed over a damaged or cut-off line"]


def test_a_newer_format_is_refused_and_left_alone(project):
    make_wheel(project.wheels, "1.0")
    future = project.write("results/future.jsonl", '{"format": 2, "kind": "other"}\n')
    for words in (project.matrix_words(), ["report"], ["merge", FORMAT_1]):
        assert "future.jsonl:1: written in format 2" in project.run(*words, status=2).stderr
    assert list(future.parent.iterdir()) == [future]


def test_merging_a_copy_of_an_unfinished_run_doubles_nothing(tmp_path):
    results = stored(tmp_path / "whole", [record("1.0", "clean")])
    shutil.copytree(tmp_path / "whole", tmp_path / "part")
    results.add(record("2.0", "hang"))
    merge([tmp_path / "part", tmp_path / "whole", tmp_path / "part"], tmp_path / "merged")
    assert Results(tmp_path / "merged").records == results.records


def test_another_folders_suites_are_not_read(tmp_path):
    other = Results(tmp_path / "other")
    other.add(record("1.0", "clean", repro="t.py::a", suite="t.py", test="t.py::a"))
    other.add(record("2.0", "clean", stdout=',"suite":"t.py"', installed={"a": "1", "suite": "1"}))
    own = Results(tmp_path / "own").including(other.folder)
    assert ([each.version for each in own.records], own.tests) == (["2.0"], [])
    assert [each.version for each in Results(other.folder).tests] == ["1.0"]


def test_including_a_folder_leaves_the_results_as_they_were_and_follows_both(tmp_path):
    own, other = stored(tmp_path / "own", [record("1.0", "clean")]), stored(tmp_path / "other", [record("2.0", "hang")])
    shutil.copytree(own.folder, other.folder, dirs_exist_ok=True)
    assert [each.version for each in own.including(other.folder).records] == ["1.0", "2.0"]
    own.add(record("3.0", "clean"))
    other.add(record("4.0", "hang"))
    assert [each.version for each in own.including(other.folder).records] == ["1.0", "2.0", "3.0", "4.0"]
    assert [each.version for each in own.records] == ["1.0", "3.0"]
