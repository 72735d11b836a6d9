import os
import signal
from functools import partial
from pathlib import Path

# Kernels check no index unless told to, and must be told before Numba is imported.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")

import pytest
from hypothesis import HealthCheck, Phase, settings

import duckhui

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.generate] if os.environ.get("NO_SHRINK") else list(Phase),  # for a quick answer
)
settings.register_profile("full", settings.get_profile("seeded"), max_examples=150)
settings.register_profile(
    "thorough", settings.get_profile("seeded"), derandomize=False, max_examples=1000
)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))


@pytest.fixture
def con(tmp_path):
    with duckhui.connect(config={"temp_directory": str(tmp_path / "spill")}) as connection:
        yield connection


@pytest.fixture(scope="session")
def shared_con():
    """For property tests, which would spend their time connecting."""
    with duckhui.connect() as connection:
        yield connection


@pytest.fixture(scope="session")
def data():
    if "DUCKHUI_DATA" not in os.environ:
        pytest.skip("DUCKHUI_DATA is not set")
    return Path(os.environ["DUCKHUI_DATA"]).resolve()


@pytest.fixture(scope="session")
def compiled(shared_con):
    """For tests that must not wait for the compiler."""
    shared_con.sql("FROM hui_mine('(SELECT 1 basket, 1 item, 1 utility)', top_k := 1)").fetchall()


@pytest.fixture
def tasks(monkeypatch):
    """The lines and the number of required items of each search that a pipeline has run."""
    from duckhui.execution.tasks import Search

    ran, run = [], Search.run

    def noted(search, baskets, *arguments, **keywords):
        ran.append((len(baskets.items), len(search.required)))
        return run(search, baskets, *arguments, **keywords)

    monkeypatch.setattr(Search, "run", noted)
    return ran


@pytest.fixture
def ctrl_c():
    """A process that a script starts in the background ignores it."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield partial(os.kill, os.getpid(), signal.SIGINT)
    signal.signal(signal.SIGINT, before)
