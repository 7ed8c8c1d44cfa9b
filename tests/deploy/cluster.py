"""A real control plane on loopback. It has no kubelet, so pods are admitted and placed, and never run."""

import json
import secrets
import subprocess
from contextlib import ExitStack, contextmanager

from tests.deploy.tools import program, tool
from tests.support.http import free_port
from tests.support.running import eventually

CONTROLLERS = "deployment,replicaset,statefulset,persistentvolume-binder"


class Cluster:
    def __init__(self, config):
        self.config = config

    def run(self, name, *arguments, **options):
        return tool(name, *arguments, KUBECONFIG=str(self.config), **options)

    def create(self, kind, name, labels=None, **fields):
        resource = {"apiVersion": "v1", "kind": kind, "metadata": {"name": name, "labels": labels}, **fields}
        self.run("kubectl", "create", "-f", "-", given=json.dumps(resource))

    def get(self, kind, namespace):
        return json.loads(self.run("kubectl", "get", kind, "-n", namespace, "-o", "json").stdout)["items"]

    def add_node(self, name, gpu=None):
        room = {"cpu": "256", "memory": "1Ti", "pods": "200"} | ({gpu: "4"} if gpu else {})
        taints = [{"key": gpu, "effect": "NoSchedule"}] if gpu else []
        self.create("Node", name, spec={"taints": taints}, status={"capacity": room, "allocatable": room})

    def add_volume(self):
        spec = {
            "capacity": {"storage": "100Gi"},
            "accessModes": ["ReadWriteOnce"],
            "hostPath": {"path": "/unused"},
        }
        self.create("PersistentVolume", f"volume-{secrets.token_hex(4)}", spec=spec)


@contextmanager
def control_plane(folder):
    token, port = secrets.token_hex(16), free_port()
    etcd, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    (folder / "tokens").write_text(f"{token},admin,1,system:masters")
    server = {"server": f"https://127.0.0.1:{port}", "certificate-authority": str(folder / "apiserver.crt")}
    config = {
        "current-context": "test",
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "clusters": [{"name": "test", "cluster": server}],
        "users": [{"name": "test", "user": {"token": token}}],
    }
    cluster = Cluster(folder / "config")
    cluster.config.touch(0o600)
    cluster.config.write_text(json.dumps(config))
    with ExitStack() as stack:

        def start(name, flags):
            log = stack.enter_context((folder / f"{name}.log").open("w"))
            process = stack.enter_context(
                subprocess.Popen([program(name), *flags.split()], cwd=folder, stdout=log, stderr=log)
            )
            stack.callback(process.kill)

        start(
            "etcd",
            f"""--listen-client-urls={etcd} --advertise-client-urls={etcd} --listen-peer-urls={peer}
            --initial-advertise-peer-urls={peer} --initial-cluster=default={peer} --unsafe-no-fsync""",
        )
        start(
            "kube-apiserver",
            f"""--etcd-servers={etcd} --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --secure-port={port}
            --cert-dir=. --endpoint-reconciler-type=none --service-cluster-ip-range=10.96.0.0/16
            --token-auth-file=tokens --authorization-mode=RBAC --service-account-issuer=https://127.0.0.1
            --service-account-key-file=apiserver.key --service-account-signing-key-file=apiserver.key
            --disable-admission-plugins=ServiceAccount,TaintNodesByCondition""",
        )
        eventually(lambda: cluster.run("kubectl", "get", "--raw=/readyz", check=False).returncode == 0, 120)
        alone = "--kubeconfig=config --secure-port=0 --leader-elect=false"
        # A pod whose claim is bound just as it is tried can miss the news, and would wait five minutes.
        start("kube-scheduler", f"{alone} --pod-max-in-unschedulable-pods-duration=1s")
        start("kube-controller-manager", f"{alone} --controllers={CONTROLLERS}")
        yield cluster
