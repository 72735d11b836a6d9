"""The `Runner` of a Dask cluster. Dask schedules the tasks, and runs again those of a lost worker."""

import contextlib
import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import duckdb
import pyarrow as pa
from distributed import Client

import duckhui
from duckhui.errors import OptionError
from duckhui.execution.runner import Runner
from duckhui.execution.scratch import Run, disk_errors, write_rows
from duckhui.runtime.budget import Budget, lines_that_fit

_FEWEST_LINES = 500_000  # that are worth sharing between tasks
_TASKS_PER_THREAD = 4  # at least, so that the last one keeps few threads waiting


class Folder(NamedTuple):
    """An `Area` that all workers see. Each run is a new file, so a repeated task alters none."""

    path: str

    def put(self, rows: pa.RecordBatch) -> Run:
        path = os.path.join(self.path, uuid.uuid4().hex)
        with disk_errors("choose another scratch folder"):
            with contextlib.suppress(FileExistsError):
                os.mkdir(self.path)  # But not its parent, which goes when the job is called off.
            with open(path, "wb") as file:
                write_rows(rows, file)
        return partial(_mapped, path)


def _mapped(path: str) -> pa.RecordBatch:
    return pa.ipc.open_stream(pa.memory_map(path)).read_next_batch()


class _Scratch(NamedTuple):
    client: Any
    root: str

    @contextlib.contextmanager
    def area(self) -> Iterator[Folder]:
        path = os.path.join(self.root, uuid.uuid4().hex)
        try:
            yield Folder(path)
        finally:
            self.remove(path)

    def remove(self, path: str) -> None:
        """Beside the tasks, which may have every thread."""
        self.client.run(_remove, path, on_error="ignore")


def _remove(path: str) -> None:
    with contextlib.suppress(OSError):  # Another worker was first.
        os.rename(path, f"{path}.old")  # From here on, no task can add a file.
        shutil.rmtree(f"{path}.old")


def _create(parent: str | None) -> str:
    try:
        return tempfile.mkdtemp(prefix="duckhui-", dir=parent)
    except OSError as error:
        raise OptionError(
            f"The workers cannot write in scratch ({parent}): {error.strerror}."
        ) from None


def _facts(root: str) -> tuple[bool, str]:
    return os.path.isdir(root), f"duckhui {duckhui.__version__} with DuckDB {duckdb.__version__}"


def _task_budget(root: str, memory: int) -> Budget:
    return Budget(memory=memory, is_called_off=lambda: not os.path.isdir(root)).for_part(1)


@contextlib.contextmanager
def on_cluster(cluster: Any, scratch: str | None, budget: Budget) -> Iterator[tuple[Runner, str]]:
    """The runner, and the job's own folder."""
    with contextlib.ExitStack() as stack:
        client = stack.enter_context(_connect(cluster)) if isinstance(cluster, str) else cluster
        if not isinstance(client, Client):
            raise OptionError(f"cluster must be a Dask Client or an address, not {cluster!r}.")
        workers = client.scheduler_info(n_workers=-1)["workers"].values()
        if not workers:
            raise OptionError("The cluster has no workers: start some with `dask worker`.")
        shared = _Scratch(client, client.submit(_create, scratch, pure=False).result())
        stack.callback(shared.remove, shared.root)
        _check(client.run(_facts, shared.root), shared.root)
        executor = client.get_executor(pure=False)
        stack.callback(executor.shutdown, wait=False)
        threads = sum(worker["nthreads"] for worker in workers)
        limits = (w["memory_limit"] // w["nthreads"] for w in workers if w["memory_limit"])
        memory = min([budget.memory, *limits])
        lines = max(lines_that_fit(memory), 1)
        task_budget = partial(_task_budget, shared.root, memory)
        # One more than there are threads, so that a worker never waits for the caller.
        sizes = threads + 1, threads + 1, lines, lines, lines
        yield Runner(executor, *sizes, shared, budget, task_budget), shared.root


def _connect(address: str) -> Any:
    try:
        return Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise OptionError(f"Cannot reach a Dask scheduler at {address}: {error}") from None


def _check(facts: dict[str, tuple[bool, str]], root: str) -> None:
    if blind := [address for address, (sees, _) in facts.items() if not sees]:
        raise OptionError(
            f"The worker {blind[0]} does not see {os.path.dirname(root)}: "
            "give scratch, a folder that all workers share."
        )
    # Baskets meet by DuckDB's hash, which may differ between its releases.
    if len(versions := {_facts(root)[1], *(version for _, version in facts.values())}) > 1:
        raise OptionError(
            f"The caller and all workers need one version, not {' and '.join(sorted(versions))}."
        )


def spread(runner: Runner, lines: int) -> Runner:
    """With tasks so small that every worker gets some of these lines."""
    share = max(lines // (_TASKS_PER_THREAD * runner.width), _FEWEST_LINES)
    return runner._replace(
        capacity=min(runner.capacity, share),
        range_lines=min(runner.range_lines, share),
        piece_lines=min(runner.piece_lines, share),
    )
