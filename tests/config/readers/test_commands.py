import pytest

from harness.config.readers.commands import commands_in
from tests.support.issues import VOCABULARY

PLAIN = "iree-compile a.mlir -o a.vmfb"


@pytest.mark.parametrize(
    "pasted",
    [
        PLAIN,
        f"$ {PLAIN}",
        f"% {PLAIN}",
        f"> {PLAIN}",
        f"+ {PLAIN}",
        f"(.venv) me@laptop:~/demo$ {PLAIN}",
        f"root@3f2a:/work# {PLAIN}",
        f"[me@host build]$ {PLAIN}",
        f"me@mac iree % {PLAIN}",
        f"\u279c  iree git:(main) \u2717 {PLAIN}",
        "PS C:\\dev> .\\build\\tools\\iree-compile.exe D:\\tmp\\a.mlir -o a.vmfb",
        "$ ../iree-build/tools/iree-compile ~/bugs/a.mlir -o /tmp/out/a.vmfb",
        "${BUILD}/iree-compile $HOME/a.mlir -o ./a.vmfb",
        "path/to/iree-compile path/to/a.mlir -o a.vmfb",
        "$ iree-compile \\\n>   a.mlir \\ \n    -o a.vmfb",
        "iree-compile a.mlir\n   -o a.vmfb",
        f"$ gdb -q --args {PLAIN}",
        f"time timeout 60 {PLAIN}",
        f"uv run --with iree-base-compiler==3.4.0 {PLAIN}",
        f"{PLAIN}  # crashes",
        f"cd /home/me && pip install -U iree-base-compiler && {PLAIN}",
        "/v/site-packages/iree/iree-compile a.mlir --linker-path=/v/site-packages/iree/iree-lld -o a.vmfb",
    ],
)
def test_a_command_loses_its_prompt_its_marks_and_the_reporters_paths(pasted):
    commands = [command for command in commands_in(pasted, VOCABULARY)[1] if not command.is_setup]
    assert [command.text.split() for command in commands] == [PLAIN.split()]


@pytest.mark.parametrize(
    "command",
    [
        "mlir-opt --pass-pipeline='builtin.module(func.func(cse))' a.mlir -o /dev/null",
        "iree-opt a.mlir | sed s/a/b/ | iree-compile - -o a.vmfb",
        "python -c 'import os; print(os.listdir(\"/usr/lib\"), 1/2)'",
        'python -c "\nimport numpy\n# it\'s fine\nprint(1)\n"',
        "python - <<'EOF'\nprint('/usr/lib')\n# a comment\nEOF",
        "OMP_NUM_THREADS=1 python a.py",
    ],
)
def test_all_else_in_a_command_stays_as_it_is(command):
    assert [each.text for each in commands_in(command, VOCABULARY)[1]] == [command]


def test_output_is_told_from_commands():
    pasted = """$ iree-opt a.mlir
iree-opt: /src/Ops.cpp:12: Assertion `x' failed.
%0 = arith.constant 1
> quoted
 #0 0x00007f main
$ echo $?
134"""
    first, second = commands_in(pasted, VOCABULARY)[1]
    assert (first.text, first.printed.count("\n"), second.is_setup) == ("iree-opt a.mlir", 3, True)


def test_a_commands_inputs_are_not_its_outputs():
    pasted = "iree-run-module --module=a.vmfb --input=@x.npy --input=f32=1.e5 --output=@y.npy --op=func.func > log.txt"
    (command,) = commands_in(pasted, VOCABULARY)[1]
    assert (command.inputs, command.outputs) == (["a.vmfb", "x.npy"], ["log.txt", "y.npy"])
