import asyncio
import os
import sys
import time

import pytest

from indexing.jobs.extraction import extract_safely
from indexing.records.recipe import Recipe
from indexing.workers import WorkerFailed, Workers
from tests.indexing.content.pages import copy_of

LINUX_ONLY = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory limit")


def with_workers(work, **limits):
    async def run():
        workers = Workers(1, **limits)
        try:
            return await work(workers)
        finally:
            await workers.close()

    return asyncio.run(run())


@pytest.mark.parametrize(
    ("task", "reason"),
    [
        ((time.sleep, 600), "took more than 1 seconds"),
        ((sum, range(10**15)), "took more than 1 seconds"),
        pytest.param((bytearray, 1 << 30), "needs more than 200 MB", marks=LINUX_ONLY),
        ((os._exit, 3), "stopped its parser"),
        ((int, "x"), "could not be parsed"),
    ],
)
def test_a_failed_task_gives_a_reason_and_the_next_one_runs(task, reason):
    async def work(workers):
        with pytest.raises(WorkerFailed, match=reason):
            await workers.run(*task)
        return await workers.run(abs, -7)

    assert with_workers(work, seconds=1, memory=200 << 20) == 7


def test_printing_does_not_corrupt_answers_and_closing_ends_the_worker():
    async def work(workers):
        await workers.run(os.write, 1, b"noise")
        return await workers.run(os.getpid)

    worker = with_workers(work)
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)


@LINUX_ONLY
def test_a_page_that_exhausts_its_worker_is_recorded_by_name():
    copy = copy_of("<p><i>x</i>" * 900_000, path="/huge.html")
    found = with_workers(lambda workers: extract_safely(workers, copy, Recipe()), memory=200 << 20)
    page = found.extraction.page
    assert "memory" in found.failure.detail or "stopped" in found.failure.detail
    assert (page.title, page.body) == ("huge.html", "")
    assert "only its name and the links to it are searchable" in page.note


def test_only_the_task_that_stops_its_worker_is_blamed():
    tasks = [(abs, -number) for number in range(40)]
    tasks[3], tasks[4], tasks[20] = (os._exit, 3), (int, "x"), (time.sleep, 600)

    def work(workers):
        return asyncio.gather(*(workers.run(*task) for task in tasks), return_exceptions=True)

    answers = with_workers(work, seconds=1)
    assert [place for place, answer in enumerate(answers) if answer != place] == [3, 4, 20]
    assert all(isinstance(answers[place], WorkerFailed) for place in (3, 4, 20))
