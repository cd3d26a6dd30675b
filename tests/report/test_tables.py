import csv

from tests.support.records import record, stored


def test_names_and_output_stay_text_in_csv_and_markdown(project):
    nasty = "=cmd|<img src=x> [a](b) `c` @all\nnext"
    stored(project.folder / "results", [record("1", "clean", repro=nasty)])
    stored(project.folder / "results", [record("1", "error", repro=nasty, signature="+SUM(1)", reason=" -2")])
    project.run("report")
    for name in ("compatibility.csv", "records.csv"):
        with (project.folder / "reports" / name).open(newline="") as file:
            cells = [cell for row in csv.reader(file) for cell in row]
        assert "'" + nasty in cells
        assert not [cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@"))]
    for name in ("compatibility.md", "summary.md"):
        text = (project.folder / "reports" / name).read_text()
        assert r"\=cmd&#124;&lt;img src=x&gt; \[a\](b) \`c\` &#64;all next" in text
        assert "<img" not in text
