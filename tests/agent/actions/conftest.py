import pytest

from tests.support.shop import CompanyApi


@pytest.fixture
def api(cleanup):
    started = cleanup.enter_context(CompanyApi())
    cleanup.callback(started.is_answering.set)
    return started


@pytest.fixture
def profile(api, tmp_path):
    return api.write_profile(tmp_path)
