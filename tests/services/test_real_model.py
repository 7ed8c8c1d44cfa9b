"""`frontdesk up --demo` on a real Ollama, with a model far too small for `tools`. The answer is still true."""

import subprocess

import pytest


@pytest.mark.xdist_group("real-model")
def test_the_demo_on_a_real_model(spawn):
    server = spawn("up --demo", model="ollama_chat/smollm2-360m", strategy="tools", model_threads=1).ready(
        seconds=540
    )
    reply = server.ask("How long do refunds take?")
    assert reply.usage.completion_tokens > 0
    assert reply.citations[0]["document"] == "demo/refunds.md"
    assert "5 to 7 business days" in reply.text

    children = subprocess.run(
        ["pgrep", "-P", str(server.process.pid)], capture_output=True, text=True
    ).stdout.split()
    server.stop()
    assert all(subprocess.run(["ps", "-p", child], capture_output=True).returncode for child in children)
