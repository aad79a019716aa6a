import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import settings

from config.errors import SilklineError
from silkline import node
from tests.relay import Relay
from tests.silk import Silk
from tests.web import Web

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
NODE_HOME = "TEST_NODE_HOME"


def pytest_configure(config):
    if not hasattr(config, "workerinput"):  # parallel workers inherit it, and so share one node
        os.environ[NODE_HOME] = tempfile.mkdtemp(prefix="silkline-tests-")
        Path(os.environ[NODE_HOME]).chmod(0o755)


@pytest.hookimpl(wrapper=True)
def pytest_runtestloop(session):
    """Fetch and start the node ahead of the tests, so that a slow download counts against no test's time limit."""
    needs_node = any("relay" in test.fixturenames for test in session.items)
    if needs_node and not session.config.option.collectonly:
        with suppress(SilklineError):  # each test that needs the node will report it
            _engine_url()
    return (yield)


def _engine_url():
    return os.environ.get("SILKLINE_ELASTICSEARCH_URL") or node.ensure(Path(os.environ[NODE_HOME]), print)[0].url


def pytest_unconfigure(config):
    if not hasattr(config, "workerinput"):
        node.stop(Path(os.environ[NODE_HOME]))
        shutil.rmtree(os.environ[NODE_HOME])


@pytest.fixture(scope="session")
def relay():
    relay = Relay(_engine_url())
    yield relay
    relay.server.stop()


def _silk(home, relay):
    silk = Silk(home, relay.url)
    yield silk
    relay.fault = None
    silk.close()
    violations = relay.violations()
    assert not violations, "\n".join(dict.fromkeys(violations))


@pytest.fixture
def silk(tmp_path, relay):
    yield from _silk(tmp_path, relay)


@pytest.fixture(scope="module")
def module_silk(tmp_path_factory, relay):
    """For the tests of a module that only read one crawl."""
    yield from _silk(tmp_path_factory.mktemp("home"), relay)


def _web():
    servers = []

    def start(routes=None, **options):
        servers.append(Web(routes, **options))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


web = pytest.fixture(_web, name="web")
module_web = pytest.fixture(_web, name="module_web", scope="module")
