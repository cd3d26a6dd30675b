import subprocess

SHARED = {"toy/data.txt": "good", "toy/helper.py": "VALUE = 1\n"}


READER = "import toy.helper\nassert open(toy.__path__[0] + '/data.txt').read() == 'good'\ntoy.run()\n"


def installed(project, name):
    return sorted(project.folder.glob(f"cache/envs/*/venv/lib/*/site-packages/toy/{name}"))


def disk_used(folder):
    """By inode, since du counts a file twice if it is moved meanwhile."""
    listed = subprocess.run(["find", folder, "-printf", "%i %b\\n"], capture_output=True, text=True).stdout
    return sum(int(blocks) * 512 for blocks in dict(map(str.split, listed.splitlines())).values())
