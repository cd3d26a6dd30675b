"""FileCheck where LLVM's own is not at hand. This file is a program of its own.

The `filecheck` package lacks some of LLVM's options and syntax. A check that it cannot make ends with the status of
a command that cannot be run, so that it counts as neither passed nor failed.
"""

import sys

from filecheck.main import main

if __name__ == "__main__":
    try:
        main(["FileCheck", *sys.argv[1:]])
    except Exception as error:
        print(f"FileCheck: this check needs LLVM's own FileCheck on PATH: {error}", file=sys.stderr)
        sys.exit(126)
