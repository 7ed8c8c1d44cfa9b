import json
import re

import pytest
import yaml
from prometheus_client import REGISTRY

from tests.deploy.tools import CHART, PROFILES, SECRET, containers, pods, render, tool

each_profile = pytest.mark.parametrize("profile", PROFILES.values(), ids=PROFILES)


def one(resources, kind):
    [found] = [resource for resource in resources if resource["kind"] == kind]
    return found


def variables(resources, component):
    return {
        each["name"]: each.get("value") for each in pods(resources)[component]["spec"]["containers"][0]["env"]
    }


@each_profile
def test_it_lints_and_renders_the_same_twice(profile):
    tool("helm", "lint", "--strict", CHART, *SECRET, *profile)
    resources = render(*profile)
    assert resources == render(*profile)
    assert "Secret" not in {resource["kind"] for resource in resources}


@each_profile
def test_every_container_is_mirrored_pinned_sized_and_probed(profile):
    for pod in pods(render(*profile, "--set", "global.imageRegistry=mirror.example/team/")).values():
        for container in containers(pod):
            assert re.fullmatch(r"mirror\.example/team/[a-z/]+:v?\d\S+", container["image"])
            assert {"cpu", "memory"} <= set(container["resources"]["requests"])
            assert container["securityContext"]["readOnlyRootFilesystem"]
        assert "restartPolicy" in pod["spec"] or "readinessProbe" in pod["spec"]["containers"][0]


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("replicas=2", "replicas"),
        ("ollama.gpu.vender=nvidia", "vender"),
        ("api.resources.limits.memroy=1Gi", "memroy"),
        ("image.tag=latest", "tag"),
        ("secrets.existingSecret=", "Create a Secret"),
        ("model.name=openai/gpt-5.4-mini", "ollama.enabled=false"),
        ("ollama.enabled=false", "model.apiBase"),
        ("qdrant.enabled=false", "qdrant.url"),
        ("ingress.enabled=true", "Set host"),
    ],
)
def test_a_mistake_is_named(value, message):
    assert message in tool("helm", "template", CHART, *SECRET, "--set", value, check=False).stderr


def test_every_value_is_documented():
    lines = (CHART / "values.yaml").read_text().splitlines()
    for before, line in zip(["", *lines], lines, strict=False):
        if re.match(r"\s*\w+: \S", line):
            assert " # " in line or before.lstrip().startswith("#"), line


def test_settings_arrive_as_typed():
    resources = render(
        "--set-json",
        'env={"A":"$(HOME): {x}","B":2000000,"FRONTDESK_MODEL_CONTEXT":4096}',
        "--set",
        "ollama.resources.limits.cpu=2500m",
    )
    given = variables(resources, "worker")
    assert (given["A"], given["B"], given["FRONTDESK_MODEL_CONTEXT"]) == ("$$(HOME): {x}", "2000000", "4096")
    assert given["FRONTDESK_MODEL_THREADS"] == "2"


def test_a_tag_of_digits_stays_whole():
    assert (
        pods(render("--set-json", "image.tag=20260115"))["api"]["spec"]["containers"][0]["image"]
        == "frontdesk:20260115"
    )


def test_without_fixed_ids_no_pod_names_a_user():
    assert not re.search(
        "runAsUser|runAsGroup|fsGroup", str(render(*PROFILES["everything"], "--set", "global.fixedIds=false"))
    )


def test_the_air_gap_pulls_nothing_and_lets_nothing_out():
    resources = render(*PROFILES["airgap"], *PROFILES["everything"])
    [policy] = [each["spec"] for each in resources if "Egress" in each.get("spec", {}).get("policyTypes", [])]
    for pod in pods(resources).values():
        assert policy["podSelector"]["matchLabels"].items() <= pod["metadata"]["labels"].items()
        assert "initContainers" not in pod["spec"]
    assert all(rule["to"] for rule in policy["egress"]) and "ipBlock" not in str(policy)


def test_restricted_egress_admits_the_mailbox_and_the_profiles_hosts(tmp_path):
    urls = [
        "https://10.1.2.3/a",
        "https://10.1.2.3/b",
        "http://10.1.2.4:8000/{customer}",
        "https://shop.shop.svc/c",
    ]
    (profile := tmp_path / "profile.toml").write_text(
        "".join(f'[[actions]]\nurl = "{url}"\n' for url in urls)
    )
    mail, shop = (
        {"ipBlock": {"cidr": "10.0.5.0/24"}},
        {"namespaceSelector": {"matchLabels": {"team": "shop"}}},
    )
    values = ["--set-file", f"profile={profile}"]
    values += [
        "--set-json",
        f"networkPolicy.mail={json.dumps([mail])},networkPolicy.companyApi={json.dumps([shop])}",
    ]
    assert "Egress" not in str(render(*values))
    [policy] = [
        each["spec"]
        for each in render(*PROFILES["airgap"], *values)
        if each["metadata"]["name"] == "frontdesk-agent"
    ]
    assert policy["podSelector"]["matchExpressions"][0]["values"] == ["api", "worker"]
    assert [(*rule["to"], [each["port"] for each in rule.get("ports", [])]) for rule in policy["egress"]] == [
        (mail, [25, 143, 443, 465, 587, 993]),
        (shop, []),
        ({"ipBlock": {"cidr": "10.1.2.3/32"}}, [443]),
        ({"ipBlock": {"cidr": "10.1.2.4/32"}}, [8000]),
    ]


@pytest.mark.parametrize("profile", ["plain", "gpu"])
def test_ollamas_prompt_cache_leaves_room_for_the_model(profile):
    resources = render(*PROFILES[profile])
    limit = pods(resources)["ollama"]["spec"]["containers"][0]["resources"]["limits"]["memory"]
    assert (
        int(variables(resources, "ollama")["LLAMA_ARG_CACHE_RAM"]) <= int(limit.removesuffix("Gi")) * 1024 / 4
    )


def test_the_ingress_and_the_gateway_carry_everything_but_probes_and_metrics(start):
    resources = render(*PROFILES["everything"], "--set", "gateway.parentRefs[0].name=public")
    paths = {each["path"] for each in one(resources, "Ingress")["spec"]["rules"][0]["http"]["paths"]}
    assert paths == {
        each["path"]["value"] for each in one(resources, "HTTPRoute")["spec"]["rules"][0]["matches"]
    }
    front = start()
    used = [
        *front.call("GET", "/openapi.json")["paths"],
        *re.findall(r'(?:src|href)="(/[^"]*)', front.http.get("/").text),
    ]
    assert {path for path in used if "/" + path.split("/")[1] not in paths} == {
        "/healthz",
        "/readyz",
        "/metrics",
    }


def test_alerts_and_the_dashboard_use_metrics_that_exist():
    import services.telemetry.metrics  # noqa: F401

    resources = render("--set", "monitoring.enabled=true")
    rules = one(resources, "PrometheusRule")["spec"]
    assert rules == yaml.safe_load((CHART / "files" / "alerts.yaml").read_text())
    [dashboard] = [
        each["data"]["frontdesk.json"] for each in resources if "frontdesk.json" in each.get("data", {})
    ]
    used = set(re.findall(r"\bfrontdesk_\w+", str([rules, json.loads(dashboard)])))
    suffixes = {"counter": "_total", "histogram": "_bucket"}
    assert used == {
        each.name + suffixes.get(each.type, "") for each in REGISTRY.collect() if "frontdesk_" in each.name
    }


def test_the_routes_follow_the_public_addresss_path():
    address = "env.FRONTDESK_PUBLIC_URL=https://shop.example/support/"
    resources = render(*PROFILES["everything"], "--set", f"gateway.parentRefs[0].name=public,{address}")
    paths = {each["path"] for each in one(resources, "Ingress")["spec"]["rules"][0]["http"]["paths"]}
    assert paths == {
        each["path"]["value"] for each in one(resources, "HTTPRoute")["spec"]["rules"][0]["matches"]
    }
    assert {"/support", "/support/", "/support/widget.js", "/support/console"} < paths
    assert all(path.startswith("/support") for path in paths)
