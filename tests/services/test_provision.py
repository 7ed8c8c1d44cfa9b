"""Getting Ollama, and the model in the format that it runs fastest."""

import hashlib
import io
import platform
import tarfile

import pytest
import zstandard

from services.provision.chat_models import provide
from services.provision.ollama_release import MACHINES, RELEASE, install_release
from tests.references import DOCS
from tests.support.http import StandIn

NAME = f"ollama-linux-{MACHINES.get(platform.machine())}.tar.zst"


class Releases(StandIn):
    def __init__(self):
        with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as tar:
            for name in ("bin/ollama", "lib/ollama/libggml-cpu.so", "lib/ollama/cuda_v13/libcublas.so"):
                tar.addfile(tarfile.TarInfo(name))
        self.archive = zstandard.compress(packed.getvalue())
        self.sums = f"{hashlib.sha256(self.archive).hexdigest()}  ./{NAME}\n"

    def handle(self, exchange):
        exchange.answer(self.sums if exchange.path.endswith("sha256sum.txt") else self.archive)


@pytest.mark.skipif(platform.system() != "Linux", reason="Ollama's release is fetched on Linux only")
def test_the_release_is_taken_only_if_it_is_whole(tmp_path):
    with Releases() as releases:
        whole, releases.archive = releases.archive, releases.archive[:-1]
        assert install_release(tmp_path / "ollama", with_gpu=False, release=releases.url) is None
        releases.archive = whole
        assert install_release(tmp_path / "ollama", with_gpu=False, release=releases.url).exists()
    assert [each.name for each in (tmp_path / "ollama/lib/ollama").iterdir()] == ["libggml-cpu.so"]
    assert install_release(tmp_path / "ollama", with_gpu=False, release=releases.url).exists()
    assert install_release(tmp_path / "other", with_gpu=False, release=releases.url) is None


def test_the_release_is_the_one_that_is_deployed():
    assert f"ollama/ollama:{RELEASE.rpartition('/v')[2]}" in (DOCS.parent / "docker-compose.yml").read_text()


class Ollama(StandIn):
    def __init__(self, version):
        self.version = version

    def handle(self, exchange):
        exchange.answer({"version": self.version, "models": [], "status": "success"})


@pytest.mark.parametrize(
    ("version", "is_ours_to_choose", "pulled"),
    [
        ("0.24.0", True, "qwen3:4b-instruct-2507-q8_0"),
        ("0.24.0", False, "qwen3:4b-instruct"),
        ("0.32.15", True, "qwen3:4b-instruct"),
    ],
)
def test_an_ollama_that_does_not_repack_gets_eight_bits(
    version, is_ours_to_choose, pulled, tmp_path, monkeypatch
):
    monkeypatch.setenv("PATH", "")  # so no GPU is found
    with Ollama(version) as ollama:
        assert provide(ollama.url, "qwen3:4b-instruct", tmp_path, may_fall_back=is_ours_to_choose) == pulled
