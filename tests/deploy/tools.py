"""Helm, Kubernetes and compose, from conda-forge."""

import json
import os
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
import yaml
from platformdirs import user_cache_path

from services.provision.conda import install_programs

ROOT = Path(__file__).parents[2]
CHART = ROOT / "helm" / "frontdesk"
PACKAGES = "kubernetes-helm=4.2.0 kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd docker-compose=5.5.1 actionlint"
SECRET = ["--set", "secrets.existingSecret=frontdesk"]
EVERYTHING = "backup.enabled=true,qdrant.replicas=3,api.maxReplicas=4,ingress.enabled=true,host=support.example.com,demo=true"
OUTSIDE = "ollama.enabled=false,qdrant.enabled=false,postgres.enabled=false,model.name=openai/gpt-5.4-mini,qdrant.url=http://q:6333"
PROFILES = {
    "plain": [],
    "gpu": ["-f", CHART / "values-gpu.yaml"],
    "amd": ["-f", CHART / "values-gpu.yaml", "--set", "ollama.gpu.vendor=amd,ollama.gpu.groups={44,109}"],
    "airgap": ["-f", CHART / "values-airgap.yaml"],
    "everything": ["--set", EVERYTHING],
    "outside": ["--set", f"{OUTSIDE},global.fixedIds=false"],
}


@cache
def program(name):
    if sys.platform != "linux":
        pytest.skip("Kubernetes' servers run only on Linux")
    return install_programs(user_cache_path("frontdesk") / "deploy-tools", *PACKAGES.split()) / name


def tool(name, *arguments, given=None, check=True, **variables):
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("FRONTDESK_")}
    line = [program(name), *map(str, arguments)]
    done = subprocess.run(
        line, input=given, env=inherited | variables, cwd=ROOT, capture_output=True, text=True
    )
    assert not check or done.returncode == 0, done.stderr + done.stdout
    return done


def render(*arguments):
    text = tool("helm", "template", "frontdesk", CHART, *SECRET, *arguments).stdout
    return list(filter(None, yaml.safe_load_all(text)))


def pods(resources):
    """The pod or pod template of each workload, by its component."""
    found = {}
    for resource in resources:
        spec = resource.get("spec", {})
        pod = (
            resource
            if resource["kind"] == "Pod"
            else spec.get("jobTemplate", resource).get("spec", {}).get("template")
        )
        if pod:
            found[pod["metadata"]["labels"]["app.kubernetes.io/component"]] = pod
    return found


def containers(pod):
    return pod["spec"].get("initContainers", []) + pod["spec"]["containers"]


def compose(*overrides):
    files = ["docker-compose.yml", *(f"deploy/compose.{name}.yml" for name in overrides)]
    flags = [part for file in files for part in ("-f", file)]
    return json.loads(
        tool("docker-compose", "--env-file", os.devnull, *flags, "config", "--format", "json").stdout
    )["services"]
