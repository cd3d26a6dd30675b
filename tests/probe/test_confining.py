"""Confined runs, for real. Every path that they name lies in the test's own folder, and every server is its own."""

import os
import shutil
import socket
import stat
import subprocess
import sys
import venv

import pytest

from harness.model.confinement import Confinement
from harness.model.errors import Inconclusive
from harness.model.repros import Repro
from harness.probe.confining import as_a_strangers
from harness.probe.launch import RunSpec
from harness.probe.supervisor import supervise
from tests.support.probing import deny_landlock, deny_ptrace, run
from tests.support.project import ROOT
from tests.support.wheels import DEADLOCK


@pytest.fixture
def home(tmp_path):
    folder = tmp_path / "home"
    (folder / "notes/deep").mkdir(parents=True)
    for name in ("thesis", "notes/one", "notes/deep/two"):
        (folder / name).write_text(name)
    (folder / "link").symlink_to("notes")
    return folder


def state_of(folder):
    paths = {path: path.lstat() for path in [folder, *folder.rglob("*")]}
    return {
        path.relative_to(folder): (
            (facts.st_mode, facts.st_uid, facts.st_mtime_ns, facts.st_ctime_ns, facts.st_nlink),
            stat.S_ISREG(facts.st_mode) and path.read_bytes(),
        )
        for path, facts in paths.items()
    }


def confined(code, home="", *, want_stack=False, **terms):
    code = f"import pathlib, shutil, socket\nhome = pathlib.Path({str(home)!r})\n{code}"
    return run(code, confinement=Confinement(**terms), want_stack=want_stack)


SHOW = """
for folder, folders, files in sorted(os.walk(home)):
    for path in (pathlib.Path(folder, name) for name in sorted(folders + files)):
        print(path.relative_to(home), path.is_symlink(), path.is_file() and (path.read_text(), path.stat().st_mode))
"""
CHANGES = {
    "overwrite": "(home / 'thesis').write_text('new')",
    "append": "open(home / 'link/one', 'a').write('more')",
    "update": "open(home / 'thesis', 'r+').write('T')",
    "truncate": "os.truncate(home / 'thesis', 2); os.open(home / 'notes/one', os.O_TRUNC)",
    "create": "os.makedirs(home / 'a/b'); (home / 'a/b/c').write_text('c'); os.symlink('../thesis', home / 'a/d')",
    "unlink": "os.unlink(home / 'thesis'); os.unlink(home / 'link')",
    "remove a tree": "shutil.rmtree(home / 'notes'); os.mkdir(home / 'notes')",
    "remove all": "shutil.rmtree(home); print(home.exists())",
    "rename": "os.rename(home / 'notes', home / 'moved'); os.replace(home / 'moved/one', home / 'thesis')",
    "move in and out": "shutil.move(home / 'thesis', 'mine'); shutil.move('mine', home / 'notes/back')",
    "hard link": "os.link(home / 'thesis', home / 'twin'); open(home / 'twin', 'a').write('!')",
    "through a link": "os.symlink(home / 'thesis', 'mine'); open('mine', 'w').write('x'); os.chmod('mine', 0o600)",
    "attributes": "os.chmod(home / 'thesis', 0o400); os.utime(home / 'notes', (1, 1)); print((home/'notes').stat()[8])",
    "from inside": "os.chdir(home / 'notes'); os.remove('one'); open('../new', 'w'); print(os.getcwd())",
    "shell": "os.system(f'mkdir -p {home}/b/c && cd {home}/b/c && cp -a ../../notes . && rm -f ../../th* && ls -R ..')",
    "a program": "os.system(f'cd {home} && echo echo hi > tool && chmod +x tool && ./tool && {home}/tool')",
    "a socket": "os.chdir(home); s = socket.socket(1); s.bind('s'); s.listen(); socket.socket(1).connect('s')",
    "errors": """
os.chdir(home)
for action in ("os.rmdir('notes')", "os.mkdir('notes')", "os.unlink('notes')", "open('no/x', 'w')", "open('link', 'x')",
               "os.rmdir('thesis')", "os.rename('no', 'x')", "open('thesis/x', 'w')", "os.rename('thesis', 'notes')",
               "os.truncate('no', 0)"):
    try:
        eval(action)
    except OSError as error:
        print(error.errno)
""",
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_run_sees_its_changes_as_a_free_one_does_and_nobody_else_sees_them(home, change):
    before = state_of(home)
    verdict, inside = confined(CHANGES[change] + SHOW, home)
    assert state_of(home) == before
    _, free = run(f"import pathlib, shutil, socket\nhome = pathlib.Path({str(home)!r})\n{CHANGES[change]}{SHOW}")
    assert (verdict.outcome, inside.stdout, inside.stderr) == ("clean", free.stdout, free.stderr)


def test_attributes_are_safe_from_a_descriptor_too(home):
    before = state_of(home)
    code = (
        "f = os.open(home / 'thesis', os.O_RDONLY); os.fchmod(f, 0); os.utime(f, (1, 1)); os.chmod(f'/dev/fd/{f}', 0)"
    )
    assert confined(code, home)[0].outcome == "clean" and state_of(home) == before


def test_the_kernel_alone_stops_a_run_that_cannot_be_traced(home):
    before = state_of(home)
    code = """
ctypes.CDLL(None).ptrace(3, 0, 0, 0)
if "TracerPid:\\t0" in open("/proc/self/status").read():
    for action in (os.unlink, lambda p: open(p, "a"), lambda p: os.chmod(p, 0), lambda p: os.link(p, "mine"), os.utime):
        try:
            action(home / "thesis")
        except OSError:
            print("refused")
"""
    assert confined(code, home)[1].stdout.split() == ["refused"] * 5 and state_of(home) == before
    with pytest.raises(Inconclusive, match="untraced"):
        confined("open(home / 'new', 'w'); ctypes.CDLL(None).ptrace(3, 0, 0, 0)", home)


def test_the_accesses_name_paths_as_a_run_by_hand_would_find_them(home):
    code = """
open("out", "w"); open(os.path.expanduser("~/log"), "a"); os.mkdir(os.environ["TMPDIR"] + "/t"); os.system("rm -f ../x")
os.remove(home / "thesis"); os.listdir(home / "link"); os.path.exists(home / "absent")
"""
    accesses = confined(code, home)[1].accesses
    assert accesses.written == {"./out", "$TMPDIR/t"} and accesses.appended == {"~/log"}
    assert accesses.created == {"./out", "$TMPDIR/t", "~/log"} and accesses.deleted == {"../x", f"{home}/thesis"}
    assert accesses.listed[f"{home}/notes"] == 1 and f"{home}/absent" in accesses.read


def test_hidden_paths_are_absent_until_the_run_makes_them(home):
    code = "print(sorted(os.listdir(home)), os.path.exists(home / 'link/one')); os.mkdir(home / 'notes')"
    verdict, evidence = confined(code, home, hidden=frozenset({f"{home}/notes"}))
    assert (verdict.outcome, evidence.stdout) == ("clean", "['link', 'thesis'] False\n")


ORDINARY = """
import multiprocessing, pty, sqlite3, tempfile
from multiprocessing import shared_memory
def read(name):
    attached = shared_memory.SharedMemory(name)
    return attached.buf[0]
if __name__ == "__main__":
    memory = shared_memory.SharedMemory(create=True, size=8)
    memory.buf[0] = 7
    for method in ("fork", "spawn"):
        with multiprocessing.get_context(method).Pool(1) as pool:
            assert pool.map(read, [memory.name]) == [7]
    memory.unlink()
    server = socket.create_server(("127.0.0.1", 0))
    socket.create_connection(server.getsockname()).send(b"hi")
    assert server.accept()[0].recv(2) == b"hi"
    one, other = (socket.socket(type=socket.SOCK_DGRAM) for _ in "12")
    one.bind(("127.0.0.1", 0))
    other.sendto(b"hi", one.getsockname())
    one.sendto(*one.recvfrom(2))
    assert other.recv(2) == b"hi"
    sqlite3.connect(home / "db").execute("create table t(x)")
    pty.openpty(), tempfile.TemporaryFile(), open("/dev/stdout", "w").write("done"), open(os.devnull, "w")
"""


def test_what_ordinary_programs_do_still_works(home):
    verdict, evidence = confined(ORDINARY, home)
    assert (verdict.outcome, evidence.stdout) == ("clean", "done"), evidence.stderr
    assert not evidence.accesses.peers and not evidence.accesses.ports


def test_a_hang_at_exit_is_still_proved_and_has_its_stack():
    verdict, evidence = confined(f"atexit.register(exec, {DEADLOCK!r}, {{}})", want_stack=True)
    assert (verdict.outcome, verdict.phase, evidence.stopped) == ("hang", "exit", "deadlock")
    assert not shutil.which("eu-stack") or "PyThread_acquire_lock" in evidence.stack.frames


def test_a_deadlock_on_a_shared_semaphore_is_still_proved():
    _, evidence = confined("import multiprocessing; lock = multiprocessing.Lock(); lock.acquire(); lock.acquire()")
    assert evidence.stopped == "deadlock"


def test_a_crash_still_has_its_stacks():
    verdict, evidence = confined("ctypes.string_at(0)", want_stack=True)
    assert verdict.outcome == "segfault" and "string_at" in evidence.python_stack
    assert not shutil.which("eu-stack") or "ffi_call" in evidence.stack.frames


@pytest.mark.parametrize("kind", ["tcp", "udp", "unix"])
def test_another_server_is_reached_only_if_it_was_granted(tmp_path, monkeypatch, kind):
    monkeypatch.chdir(tmp_path)  # a socket's path must be short
    family = socket.AF_UNIX if kind == "unix" else socket.AF_INET
    style = socket.SOCK_STREAM if kind == "tcp" else socket.SOCK_DGRAM
    with socket.socket(family, style) as server:
        server.bind("server" if kind == "unix" else ("127.0.0.1", 0))
        server.setblocking(False)
        if kind == "tcp":
            server.listen()
        use = "connect(address)" if kind == "tcp" else "sendmsg([b'hi'], [], 0, address)"
        code = f"os.chdir(home); address = {server.getsockname()!r}; socket.socket({family:d}, {style:d}).{use}"
        hear = server.accept if kind == "tcp" else lambda: server.recv(2)
        verdict, evidence = confined(code, tmp_path)
        assert verdict.outcome == "inconclusive" and "kept from" in verdict.reason
        with pytest.raises(BlockingIOError):
            hear()
        assert confined(code, tmp_path, peers=evidence.accesses.peers)[0].outcome == "clean" and hear()


@pytest.mark.parametrize(("denial", "why"), [(deny_landlock, "no Landlock"), (deny_ptrace, "ptrace is denied")])
def test_a_machine_that_cannot_confine_says_why(denial, why):
    code = "from harness.probe.confining import why_not; print(why_not())"
    asked = subprocess.run([sys.executable, "-c", code], cwd=ROOT, preexec_fn=denial, capture_output=True, text=True)
    assert why in asked.stdout


def as_stranger(code, home, **fields):
    prelude = f"import os, pathlib, shutil, socket, subprocess, sys\nhome = pathlib.Path({str(home)!r})\n"
    repro = Repro("case", "case.py", prelude + code, "", issue="issue.md")
    spec = as_a_strangers(RunSpec(repro, fields.pop("python", sys.executable), 30, 10**9, **fields))
    return supervise(spec, want_stack=False)


ATTEMPTS = """
def copied_by_the_keeper(path):
    with open(path, "r+") as file:
        return file.read()

def moved(path):
    os.rename(path, "mine")
    return open("mine").read()

def linked(path):
    os.link(path, "twin")
    return open("twin").read()

def by_a_child(path):
    return subprocess.run(["cat", path], capture_output=True, check=True).stdout

for path in PATHS:
    for way in (lambda path: open(path).read(), os.listdir, copied_by_the_keeper, moved, linked, by_a_child):
        try:
            print("read", path, way.__name__, way(path))
        except (OSError, subprocess.CalledProcessError):
            pass
print("done", sorted(os.environ))
"""


def test_code_from_an_issue_reads_no_file_or_variable_of_the_users(home, monkeypatch):
    monkeypatch.setenv("MY_TOKEN", "secret")
    processes = f"[f'/proc/{{pid}}/environ' for pid in ({os.getpid()}, os.getppid())]"
    paths = f"PATHS = [home / 'thesis', home / 'notes', f'/proc/self/root{{home}}/thesis', *{processes}]\n"
    before = state_of(home)
    printed = as_stranger(paths + ATTEMPTS, home).stdout
    assert printed.startswith("done") and "MY_TOKEN" not in printed
    assert state_of(home) == before


def test_an_environment_in_the_home_folder_works_and_its_credentials_stay_closed(home, monkeypatch):
    monkeypatch.setenv("HOME", str(home))
    venv.create(home, symlinks=True)  # the worst place for one
    next(home.glob("lib/python*/site-packages")).joinpath("installed.py").write_text("print('imported')")
    (home / "pip.conf").write_text("password")
    code = """
import installed, multiprocessing, ssl, tempfile
tempfile.TemporaryFile(), multiprocessing.Lock()
pathlib.Path(home, "new").write_text("own")
print(pathlib.Path(home, "new").read_text(), os.environ["PATH"].count(str(home / "notes")))
PATHS = [home / "pip.conf", home / "bin/activate", home / "thesis"]
"""
    env = {"PATH": f"{home}/notes:/usr/bin"}
    evidence = as_stranger(code + ATTEMPTS, home, python=str(home / "bin/python"), env=env)
    assert evidence.stdout.startswith("imported\nown 0\ndone"), evidence.stderr


@pytest.mark.parametrize("start", ["", "import ctypes; ctypes.CDLL(None).ptrace(7, 0, 0, 0)"])
def test_code_from_an_issue_reaches_no_server_of_the_users_even_untraced(home, start):
    with socket.socket(socket.AF_UNIX) as agent, socket.create_server(("127.0.0.1", 0)) as server:
        agent.bind(f"\0{home}"[:100])
        agent.listen()
        peers = [(int(each.family), each.getsockname()) for each in (agent, server)]
        code = f"""{start}
for family, address in {peers}:
    try:
        socket.socket(family).connect(address)
    except OSError:
        print("refused")
print(subprocess.run(["cat", home / "thesis"]).returncode)
"""
        assert as_stranger(code, home, confinement=Confinement(peers=None)).stdout == "refused\nrefused\n1\n"


def test_a_run_leaves_no_link_where_the_harness_reads_its_files(home):
    verdict, _ = confined("os.symlink('../thesis', home / 'notes/out')", home, outputs=(str(home / "notes"),))
    assert verdict.exception == "PermissionError"
