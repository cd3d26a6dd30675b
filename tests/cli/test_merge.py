from tests.support.wheels import ABORT, CLEAN, RAISE, SEGFAULT, make_history


def test_shards_merged_in_any_order_equal_one_run(project, monkeypatch):
    make_history(project.wheels, [CLEAN, ABORT, CLEAN, RAISE, SEGFAULT, CLEAN, CLEAN])
    project.matrix()
    sizes = [len(project.matrix("--shard", f"{n}/3", "--results", f"r{n}", "--reports", "scrap")) for n in (1, 2, 3)]
    assert sizes == [3, 2, 2]

    project.run("merge", "r3", "r1", "r2", "r1", "--results", "a")
    project.run("merge", "r1", "r2", "--results", "b")
    project.run("merge", "r3", "a", "--results", "b")
    contents = [{path.name: path.read_text() for path in (project.folder / name).iterdir()} for name in "ab"]
    assert contents[0] == contents[1]

    project.run("report", "--results", "a", "--reports", "merged")
    tables = [(project.folder / name / "compatibility.md").read_text() for name in ("merged", "reports")]
    assert tables[0] == tables[1]
