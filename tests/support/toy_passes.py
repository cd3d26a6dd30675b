"""toy-compile, toy-opt and toy-run, as the source of a wheel. They have MLIR's flags, and print as it does.

A module holds one number. Each pass leaves its name in the module, and a `FAULTY` one also adds 1 to the number.
"""

import os
import re
import sys

FAULTY = ()
PHASES = {"front": ["import", "fold"], "back": ["tile", "vectorize", "lower", "finish"]}
TOOL = os.path.basename(sys.argv[0])
FLAGS = dict(word.partition("=")[::2] for word in sys.argv[1:] if word.startswith("--"))
FILES = [word for word in sys.argv[1:] if not word.startswith("-")]


def run_passes(names, module):
    for name in names:
        if f"toy.{name}\n" in module:
            continue
        module = module.replace("}", f"  toy.{name}\n}}")
        if name in FAULTY:
            module = re.sub(r"\d+", lambda number: str(int(number[0]) + 1), module)
        if "--mlir-print-ir-after-all" in FLAGS:
            title = f"IR Dump After Pass ({name}) ('builtin.module' operation)"
            print(f"// -----// {title} //----- //\n{module}\nwarning: of no account", file=sys.stderr)
    return module


def compile_module(module):
    if "toy.vectorize" in module and "toy.finish" not in module:
        os.abort()  # a phase cannot always be done again
    names = list(PHASES)
    first = names.index(FLAGS["--from"]) + 1 if "--from" in FLAGS else 0
    last = names.index(FLAGS.get("--to", names[-1]))
    return run_passes([each for name in names[first : last + 1] for each in PHASES[name]], module)


def optimize(module):
    names = re.findall(r"(\w+)[,)]", FLAGS.get("--pass-pipeline", ""))
    names += [each for flag in FLAGS for each in PHASES.get(flag[2:], [])]
    if "--dump-pass-pipeline" in FLAGS:
        print(f"Pass Manager with {len(names)} passes:\nbuiltin.module({','.join(names)})", file=sys.stderr)
    return run_passes(names, module)


def main():
    if "--help" in FLAGS:
        print("    Pass Pipelines:", *(f"      --{name}" for name in PHASES), sep="\n")
        return
    with open(FLAGS.get("--module") or FILES[0]) as file:
        module = "".join(line for line in file if not line.startswith("//"))
    if TOOL == "toy-run":
        number = re.search(r"\d+", module)[0]
        sys.exit(0 if number == FLAGS["--expected"] else f"{number} does not match the expected value")
    with open(FILES[1] if FILES[1:] else 1, "w") as output:
        output.write(compile_module(module) if TOOL == "toy-compile" else optimize(module))
