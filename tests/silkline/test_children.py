import socket
import time

from silkline.children import Child, Job
from silkline.restarts import RAN_WELL_SECONDS, Restarts
from tests.silk import eventually, free_port


def test_restarts_come_at_once_then_ever_later_until_one_runs_well(capsys):
    restarts, pauses = Restarts(), []
    for _ in range(9):
        restarts.died(started=99, now=100)
        restarts.say_once("It died.")
        pauses.append(restarts.next_at - 100)
    assert pauses == [0, 1, 2, 4, 8, 16, 32, 60, 60]
    assert capsys.readouterr().err == "It died.\n"
    restarts.died(started=200, now=200 + RAN_WELL_SECONDS)
    restarts.say_once("It died.")
    assert restarts.next_at == 200 + RAN_WELL_SECONDS
    assert capsys.readouterr().err == "It died.\n"


def run_to_its_end(child, script, folder, monkeypatch):
    (folder / "script.py").write_text(script)
    monkeypatch.setenv("PYTHONPATH", str(folder))
    child.start()
    eventually(lambda: child.notice_exit() or child.restarts.next_at)


def test_what_a_dead_child_leaves_is_ended_before_its_restart(tmp_path, monkeypatch, capsys):
    port, child = free_port(), Child("The server", ["script"])
    script = (
        f"import os, socket\ns = socket.create_server(('127.0.0.1', {port}))\nos._exit(3) if os.fork() else s.accept()"
    )
    run_to_its_end(child, script, tmp_path, monkeypatch)
    socket.create_server(("127.0.0.1", port)).close()
    assert child.may_start()
    assert capsys.readouterr().err == "The server exited with status 3. Starting it again.\n"


def test_a_job_that_fails_waits_nine_times_as_long_as_it_ran(tmp_path, monkeypatch):
    job, began = Job("Ranking", ["script"]), time.monotonic()
    run_to_its_end(job, "import time\ntime.sleep(0.2)\nraise SystemExit(1)", tmp_path, monkeypatch)
    assert job.restarts.next_at >= began + 10 * 0.2
