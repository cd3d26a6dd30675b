"""A compiler small enough for a wheel that a test builds, with IREE's ways to be called. This file is its package.

`toy.negate` is all that it computes. Its bugs need the flag --fast: it forgets to negate, unless it has --careful,
and it aborts on `toy.boom`, unless the backend is the slow one. With --lazy it gives up. Version 2.0 has the bugs only
for IR that says `unfixed`.
"""

import os
import struct
import sys

KNOWN = ("--fast", "--careful", "--lazy", "--backend", "--implied", "--quiet")


def compiled(ir, flags):
    """The sign that the module multiplies by, or None."""
    from toy import VERSION

    if unknown := [flag for flag in flags if flag.partition("=")[0] not in KNOWN]:
        raise ValueError(f"Unknown command line argument '{unknown[0]}'")
    if "--lazy" in flags:
        return None
    has_bugs = (VERSION != "2.0" or "unfixed" in ir) and "--fast" in flags
    if has_bugs and "toy.boom" in ir and "--backend=slow" not in flags:
        os.abort()
    return -1 if "toy.negate" in ir and not (has_bugs and "--careful" not in flags) else 1


def compile_tool(words):
    output = "/dev/stdout"
    if "-o" in words:
        output = words.pop(words.index("-o") + 1)
        words.remove("-o")
    source = next(word for word in words if not word.startswith("--"))
    with open("/dev/stdin" if source == "-" else source) as file:
        sign = compiled(file.read(), [word for word in words if word != source])
    if sign is None:
        sys.exit(1)
    with open(output, "w") as file:
        file.write(str(sign))


def run_tool(words):
    flags = dict(word.split("=", 1) for word in words)
    kind, _, numbers = flags["--input"].partition("=")
    with open(flags["--module"]) as file:
        sign = int(file.read())
    results = [sign * int(number) for number in numbers.split()]
    text = f"{kind}={' '.join(map(str, results))}"
    if "--output" in flags:
        with open(flags["--output"][1:], "wb") as file:
            file.write(struct.pack(f"{len(results)}i", *results))
    elif flags.get("--expected", text) != text:
        sys.exit("result[0]: it does not match the expected")
    else:
        print(f"result[0]: buffer\n{text}")


def main():
    try:
        (compile_tool if sys.argv[0].endswith("compile") else run_tool)(sys.argv[1:])
    except ValueError as refusal:
        sys.exit(str(refusal))


class Values(list):
    def get_serialized_trace_value(self, index):
        contents = struct.pack(f"{len(self[index])}i", *self[index])
        return {"type": "hal.buffer_view", "shape": [len(self[index])], "element_type": "si32", "contents": contents}


class Function:
    def __init__(self, module, name):
        self.sign, self.name = int(module), name


class VmContext:
    def invoke(self, function, inputs, outputs):
        outputs.append([function.sign * number for number in inputs[0]])


def get_driver(name):
    return name


class Session:
    def __init__(self):
        self.flags = []

    def set_flags(self, *flags):
        compiled("", flags)
        self.flags += flags


class Source:
    open_file = None

    @staticmethod
    def wrap_buffer(session, buffer):
        source = Source()
        source.text = buffer.decode()
        return source


class Invocation:
    execute_text_pass_pipeline = None

    def __init__(self, session):
        self._session = session

    def parse_source(self, source):
        self.text = source.text

    def execute(self):
        return compiled(self.text, self._session.flags) is not None
