"""A short version of `python -m benchmarks.faults`. It waits for each thing to happen, however slow the machine."""

import shutil
import subprocess

import pytest

from benchmarks.arrangements import separate_services, small_disk
from benchmarks.faults import run

pytestmark = pytest.mark.timeout(1800)


def test_nothing_is_lost_doubled_or_shared_when_each_part_fails(tmp_path):
    wrong, _, seen = run(separate_services, tmp_path, seed=1, rounds=1, seconds=1.5)
    assert wrong == []
    assert seen["PostgreSQL killed"][503] and seen["api killed"]["no connection"]


def test_nor_when_the_disk_fills(tmp_path):
    if (
        not (shutil.which("unshare") and shutil.which("nsenter"))
        or subprocess.run(["unshare", "--map-root-user", "--mount", "true"]).returncode
    ):
        pytest.skip("no small file system can be mounted here")
    wrong, _, seen = run(small_disk, tmp_path, seed=1, rounds=2, seconds=2)
    assert wrong == []
    assert seen["disk full"][503] and not seen["disk full"]["no connection"]
