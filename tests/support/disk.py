"""Looking for bytes on disk."""

import subprocess
import sys

# In a process of its own, because closing SQLite's file here would drop this process's locks on it.
SEARCH = """
import pathlib, sys
wanted = sys.stdin.buffer.read()
for path in pathlib.Path(sys.argv[1]).rglob("*"):
    try:
        if wanted in path.read_bytes():
            print(path)
    except (IsADirectoryError, FileNotFoundError):
        pass
"""


def files_with(folder, wanted):
    line = [sys.executable, "-I", "-S", "-c", SEARCH, folder]
    return subprocess.run(line, input=wanted, capture_output=True, check=True).stdout.decode().splitlines()
