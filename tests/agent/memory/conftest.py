import pytest

from tests.support.running import InThread


@pytest.fixture(scope="package")
def shared(tmp_path_factory):
    """One Frontdesk with no model, for tests that each use customers of their own."""
    running = InThread(home=tmp_path_factory.mktemp("home"))
    yield running
    running.stop()
