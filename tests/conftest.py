import gc
import re
import shutil
from collections import Counter
from contextlib import ExitStack
from functools import cache
from itertools import count
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import settings

from kb_ingest.sandbox import Sandbox
from services.settings import Settings
from services.wiring import Desk, open_database
from tests.support.model import ScriptedModel
from tests.support.postgres import docker_runs, new_database, postgres_server
from tests.support.qdrant_front import QdrantFront
from tests.support.running import REFUNDS, InProcess, InThread

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


class LastingSandbox(Sandbox):
    def close(self):
        """Its child takes longer to start than most tests take, so the next test gets it too."""


@pytest.fixture(scope="session", autouse=True)
def sandboxes():
    with patch("services.wiring.Sandbox", cache(LastingSandbox)):
        yield


@pytest.fixture(scope="session", autouse=True)
def few_collections():
    """As in a running Frontdesk. Or each full one walks all that has been imported."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session")
def migrated(tmp_path_factory):
    """An empty data folder, which is quicker to copy than to migrate."""
    open_database(Settings(home=(home := tmp_path_factory.mktemp("migrated") / "home"))).engine.dispose()
    return home


@pytest.fixture
def cleanup(tmp_path):
    """What it holds is stopped before the test's folder is removed."""
    with ExitStack() as stack:
        yield stack


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as url:
        yield url


@pytest.fixture(scope="session")
def qdrant_server():
    if not docker_runs():
        pytest.skip("a Qdrant server needs Docker")
    from testcontainers.qdrant import QdrantContainer

    with QdrantContainer("qdrant/qdrant:v1.20.2") as container:
        yield f"http://{container.rest_host_address}"


@pytest.fixture
def qdrant_front(cleanup):
    return cleanup.enter_context(QdrantFront())


@pytest.fixture
def shared_stores(postgres, qdrant_front):
    """Settings for stores that several processes can use."""
    return {"database_url": new_database(postgres), "qdrant_url": qdrant_front.url}


@pytest.fixture(params=["embedded", "postgres", "qdrant-server"])
def stores(request):
    if request.param == "qdrant-server":
        return {"qdrant_url": request.getfixturevalue("qdrant_server")}
    return request.getfixturevalue("shared_stores") if request.param == "postgres" else {}


@pytest.fixture
def desk(stores, tmp_path, cleanup):
    """The parts, on each kind of store, with no service running."""
    built = Desk(Settings(home=tmp_path / "home", model="none", **stores))
    cleanup.callback(built.close)
    return built


@pytest.fixture
def model(cleanup):
    return cleanup.enter_context(ScriptedModel())


@pytest.fixture
def start(tmp_path, cleanup, migrated):
    """Starts Frontdesk in a thread. Called again, it finds the same data."""

    def start(**settings):
        home = Path(settings.setdefault("home", tmp_path / "home"))
        if not (home.exists() or settings.get("database_url")):
            shutil.copytree(migrated, home)
        running = InThread(**settings)
        cleanup.callback(running.stop)
        return running

    return start


@pytest.fixture
def spawn(tmp_path, cleanup):
    """Starts a `frontdesk` process."""
    numbers = count()

    def spawn(command, **settings):
        running = InProcess(
            command, tmp_path / f"{next(numbers)}.log", **{"home": tmp_path / "home"} | settings
        )
        cleanup.callback(running.stop)
        return running

    return spawn


@pytest.fixture
def with_model(start, model):
    """Starts Frontdesk on the scripted model, with the refund article."""

    def with_model(**settings):
        running = start(**{"model": "openai/scripted-70b", "model_api_base": f"{model.url}/v1"} | settings)
        running.put("refunds.md", REFUNDS)
        return running

    return with_model


@pytest.fixture
def front(start):
    """Frontdesk with no model, and the refund article."""
    running = start()
    running.put("refunds.md", REFUNDS)
    return running


# The quick tier is the turn, without what starts a process or PostgreSQL.
SLOW_FIXTURES = {"spawn", "postgres", "qdrant_server"}
QUICK_FILES = re.compile(
    r"tests/agent/(procedures/)?test_(turn|loop|guided|writing|check|choices|excerpts|asks|gate|handoff|lookups|reading|walking)\.py"
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        stores = getattr(item, "callspec", None) and item.callspec.params.get("stores")
        if (
            not QUICK_FILES.search(item.nodeid)
            or SLOW_FIXTURES & set(item.fixturenames)
            or stores not in (None, "embedded")
        ):
            item.add_marker(pytest.mark.slow)


def pytest_unconfigure(config):
    """The last line says what was skipped."""
    if (reporter := config.pluginmanager.get_plugin("terminalreporter")) and reporter.stats.get("passed"):
        reasons = Counter(
            each.longrepr[2].removeprefix("Skipped: ") for each in reporter.stats.get("skipped", [])
        )
        reporter.write_line(
            f"Skipped: {'; '.join(f'{count} ({why})' for why, count in reasons.items()) or 'nothing'}."
        )
