import csv

from harness.report.files import write_reports
from tests.support.records import record, stored


def test_names_and_output_stay_text_in_csv_and_markdown(tmp_path):
    nasty = "=cmd|<img src=x> [a](b) `c` @all\nnext"
    stored(tmp_path / "results", [record("1", "clean", repro=nasty)])
    results = stored(tmp_path / "results", [record("1", "error", repro=nasty, signature="+SUM(1)", reason=" -2")])
    write_reports(results, tmp_path / "reports")
    for name in ("compatibility.csv", "records.csv"):
        with (tmp_path / "reports" / name).open(newline="") as file:
            cells = [cell for row in csv.reader(file) for cell in row]
        assert "'" + nasty in cells
        assert not [cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@"))]
    for name in ("compatibility.md", "summary.md"):
        text = (tmp_path / "reports" / name).read_text()
        assert r"\=cmd&#124;&lt;img src=x&gt; \[a\](b) \`c\` &#64;all next" in text
        assert "<img" not in text
