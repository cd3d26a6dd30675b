import os

import pytest

from harness.pipelines import printouts
from harness.pipelines.printouts import Printouts
from harness.system.threads import map_parallel


class Tool:
    def __init__(self, printed=b"module {}\n"):
        self.printed, self.runs = printed, 0

    def __call__(self, listener):
        self.runs += 1
        listener(self.printed[:3])
        listener(self.printed[3:])
        return "it fails\nbadly"


def hear(folder, tool, key="a"):
    heard = bytearray()
    return Printouts(folder).once(key, str, tool, heard.extend), heard


def test_a_later_command_hears_the_same_with_no_run(tmp_path):
    tool = Tool()
    assert hear(tmp_path, tool) == hear(tmp_path, tool) == ("it fails\nbadly", tool.printed)
    assert tool.runs == 1
    hear(tmp_path, tool, "b")
    assert tool.runs == 2


def test_threads_that_ask_at_once_share_one_run(tmp_path):
    tool, shared = Tool(), Printouts(tmp_path)
    map_parallel(lambda _: shared.once("a", str, tool), range(8), 8)
    assert tool.runs == 1


def test_one_that_is_too_large_or_damaged_is_run_again_and_heard_whole(tmp_path, monkeypatch):
    tool = Tool(os.urandom(200_000))
    hear(tmp_path, tool)
    (tmp_path / "a").write_bytes((tmp_path / "a").read_bytes()[:-5])
    monkeypatch.setattr(printouts, "LARGEST", 1000)
    assert [hear(tmp_path, tool)[1] for _ in range(2)] == [tool.printed] * 2
    assert tool.runs == 3


def test_a_run_that_is_broken_off_is_not_kept(tmp_path):
    def broken(listener):
        listener(b"half a mod")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        hear(tmp_path, broken)
    assert hear(tmp_path, Tool())[1] == b"module {}\n"
