import socket

from harness.system.text import Scrubber
from tests.support.wheels import make_wheel


def test_nothing_of_this_machine_is_stored_and_output_stays_text(project):
    noisy = r"""
import os, socket, sys, sysconfig
os.write(2, b"\xff\xfe \x1b[31mred\x1b]0;title\x07 \x00 [bold]\n")
sys.stdout = sys.stderr
print(__file__, os.getcwd(), os.__file__, "on", socket.gethostname(), "https://me:hunter2@example.org/x")
print("in", sysconfig.get_config_var("abs_srcdir") + "/Python/ceval.c")
raise ValueError(sys.executable)
"""
    make_wheel(project.wheels, "1.0", noisy)
    project.write("bug.py", f"import toy  # {project.folder}/notes.txt\ntoy.run()\n")
    extra = make_wheel(project.folder / "elsewhere", "1.0", name="extra")
    shown = project.run(*project.matrix_words("--with", f"extra @ {extra.as_uri()}"))
    (cell,) = project.matrix()
    assert "\ufffd\ufffd red \ufffd [bold]\n<env>/lib/" in cell["stderr"]
    assert "in <cpython>/Python/ceval.c" in cell["stderr"]
    assert " on <host> https://example.org/x" in cell["stderr"]
    for private in (str(project.folder.parent), "hunter2", "\x1b", "\\u001b", "/root/", "/home/"):
        assert private not in project.stored_text() + shown.stdout


def test_a_host_name_that_is_a_word_is_replaced_only_where_it_names_the_host(monkeypatch):
    monkeypatch.setattr(socket, "gethostname", lambda: "vm")
    message = "iree/vm/module.c: the vm failed on vm module @vm in 'vm'"
    assert Scrubber({})(f"{message}, me@vm, host=vm") == f"{message}, me@<host>, host=<host>"
    monkeypatch.setattr(socket, "gethostname", lambda: "build-7")
    assert Scrubber({})("build-7 is up") == "<host> is up"
