import io
import zipfile

import pytest

from harness.config.readers.attachments import Attachments
from harness.model.errors import BadInput


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def test_a_report_gets_only_plain_files_beside_it_that_it_names(tmp_path, monkeypatch):
    for name in ("a.mlir.txt", "unnamed.csv", ".env"):
        (tmp_path / name).write_text(name)
    (tmp_path / "link.csv").symlink_to("unnamed.csv")
    (tmp_path / "all.zip").write_bytes(zipped({"../../deep/b.npy": "b"}))
    text = "a.mlir .env link.csv all.zip"
    found = Attachments.beside(tmp_path / "issue.md", text, ())
    assert sorted(found.names) == ["a.mlir", "all.zip", "b.npy"]
    assert (found.get("a.mlir"), found.get("b.npy")) == (b"a.mlir.txt", b"b")

    monkeypatch.setenv("HOME", str(tmp_path))
    assert Attachments.beside(tmp_path / "issue.md", text, (tmp_path / "unnamed.csv",)).names == ("unnamed.csv",)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(zipped(dict.fromkeys(map(str, range(300)), "")), "limit"), (b"PK", "damaged")],
    ids=["many", "cut"],
)
def test_an_archive_that_is_too_large_or_damaged_is_refused(content, cause):
    with pytest.raises(BadInput, match=cause):
        Attachments({"a.zip": content}).get("a.mlir")
