import pytest

from harness.config.lockfiles import read_snapshot
from harness.model.errors import BadInput

PINS = {"a-b": "1.0", "c": "2.0"}
UV_LOCK = """version = 1
[[package]]
name = "mine"
version = "0.1"
source = { virtual = "." }
dependencies = [{ name = "a-b", extra = ["more"] }, { name = "win", marker = "sys_platform == 'win32'" }]
[package.optional-dependencies]
unasked = [{ name = "docs" }]
[[package]]
name = "a-b"
version = "1.0"
source = { registry = "https://example.org/simple" }
[package.optional-dependencies]
more = [
  { name = "c", version = "1.0", marker = "python_full_version < '3.11'" },
  { name = "c", version = "2.0", marker = "python_full_version >= '3.11'" },
]
""" + "".join(
    f'[[package]]\nname = "{name}"\nversion = "{version}"\nsource = {{ registry = "https://example.org/simple" }}\n'
    for name, version in [("c", "1.0"), ("c", "2.0"), ("win", "1"), ("docs", "1")]
)
PYLOCK = 'lock-version = "1.0"\ncreated-by = "test"\n' + "".join(
    f'[[packages]]\nname = "{name}"\nversion = "{version}"\nmarker = "{marker}"\n'
    f'wheels = [{{ path = "{name.replace("-", "_")}-{version}-py3-none-any.whl", hashes = {{ sha256 = "0" }} }}]\n'
    for name, version, marker in [
        ("a-b", "1.0", "os_name != ''"),
        ("c", "2.0", "python_version > '3'"),
        ("d", "1", "'x' in extras"),
    ]
)


@pytest.mark.parametrize(
    "text",
    [
        "a-b==1.0\nc==2.0",
        "\ufeffA_B == 1.0  # why\r\n\r\nc[extra]==2.0\r\nold==1; python_version < '3'\r\n",
        "-i https://example.org\na.b==1.0 \\\n  --hash=sha256:00 \\\n  --hash=sha256:11\n  # via c\nc==2.0\n",
        "-r other.txt\nc==2.0\n",
        UV_LOCK,
        UV_LOCK.replace("\n", "\r\n"),
        PYLOCK,
    ],
    ids=range(7),
)
def test_every_form_gives_the_same_pins(project, text):
    project.write("other.txt", "a-b==1.0\n")
    pins = read_snapshot(project.write("lock", text)).on("3.11.7")
    assert {name: pin.version for name, pin in pins.items()} == PINS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a==1\nb>=2\n", "lock:2: b is not pinned"),
        ("a==1\na==2\n", "lock:2: a is pinned twice"),
        ("Package Version\n", "lock:1: 'Package Version' is not a requirement"),
        ("a==1".encode("utf-16"), "Save it as UTF-8"),
        ("-r lock\n", "include each other"),
        ("# nothing\n", "pins no package"),
        ('[[package]]\nname = "poetry"\n', "neither a uv.lock"),
    ],
)
def test_what_is_no_lock_is_refused(project, text, message):
    with pytest.raises(BadInput, match=message):
        read_snapshot(project.write("lock", text))
