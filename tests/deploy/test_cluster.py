import shutil

import pytest

from tests.deploy.cluster import control_plane
from tests.deploy.tools import CHART, PROFILES, SECRET
from tests.support.running import eventually

pytestmark = pytest.mark.xdist_group("cluster")

RESTRICTED = {f"pod-security.kubernetes.io/{mode}": "restricted" for mode in ("enforce", "warn")}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with control_plane(tmp_path_factory.mktemp("cluster")) as cluster:
        for name, gpu in {"cpu": None, "nvidia": "nvidia.com/gpu", "amd": "amd.com/gpu"}.items():
            cluster.add_node(name, gpu)
        for _ in range(20):
            cluster.add_volume()
        yield cluster


@pytest.fixture
def next_release(tmp_path):
    chart = shutil.copytree(CHART, tmp_path / "frontdesk") / "Chart.yaml"
    chart.write_text(chart.read_text().replace("version: ", "version: 9"))
    return chart.parent


@pytest.mark.parametrize(
    ("name", "count", "node"),
    [
        ("plain", 7, "cpu"),
        ("gpu", 7, "nvidia"),
        ("amd", 7, "amd"),
        ("airgap", 7, "cpu"),
        ("everything", 8, "cpu"),
        ("outside", 4, None),
    ],
)
def test_it_installs_is_placed_and_upgrades_with_no_warning(cluster, next_release, name, count, node):
    cluster.create("Namespace", name, RESTRICTED)
    values = ["-n", name, *SECRET, *PROFILES[name]]
    rendered = cluster.run("helm", "template", "frontdesk", CHART, *values).stdout  # with the test's pod
    cluster.run("kubectl", "apply", "--dry-run=server", "--warnings-as-errors", "-f", "-", given=rendered)
    assert cluster.run("helm", "install", "frontdesk", CHART, *values).stderr == ""

    def placed():
        nodes = {pod["metadata"]["name"]: pod["spec"].get("nodeName") for pod in cluster.get("pods", name)}
        return len(nodes) == count and all(nodes.values()) and nodes

    nodes = eventually(placed, 180)
    assert nodes.pop("frontdesk-ollama-0", None) == node
    assert set(nodes.values()) == {"cpu"}

    more = ",".join(
        f"{part}.resources.requests.memory=1100Mi" for part in ("api", "ollama", "qdrant", "postgres")
    )
    assert cluster.run("helm", "upgrade", "frontdesk", next_release, *values, "--set", more).stderr == ""
    assert {secret["type"] for secret in cluster.get("secrets", name)} == {"helm.sh/release.v1"}
