"""The keeper's side of a confined run. docs/confinement.md says what it promises.

Two mechanisms work together. Landlock (landlock.py) has the kernel refuse every write outside the scratch folder, and
safety rests on it. It can only refuse, and tells nobody, so a seccomp filter (calls.py) also stops the run at each call
that names a file or an address. The keeper (guard.py) notes the call, and turns a write to a private copy (overlay.py).
For code from an issue, Landlock also refuses to read what is not the system's or the environment's.

The keepers' server loads this package by itself. So its imports are relative, and few.
"""

COPIES = "outside"  # the folder, in the scratch folder, that takes what a run writes elsewhere
KERNEL_FILES = ("/proc", "/sys")


def is_within(path: str, folders: tuple[str, ...]) -> bool:
    return any(path == folder or path.startswith(folder + "/") for folder in folders)
