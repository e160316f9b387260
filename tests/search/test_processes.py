"""A search in a separate script with no `__main__` guard, terminated by signals."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from mdlc.search.learn import learn
from tests.search.small import load_case

pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")

OPTIONS = {"strategy": "genetic", "population": 10, "generations": 10**9}
SCRIPT = f"""
import signal, sys
from pathlib import Path
from mdlc.search.learn import learn
from tests.search.small import load_case

signal.signal(signal.SIGINT, signal.default_int_handler)
learned = learn(*load_case(jobs=2, **{OPTIONS}), checkpoint=Path(sys.argv[1]))
print(learned.interrupted, learned.steps)
"""


def read_saved_steps(path):
    run = json.loads(path.read_text())["state"]["run"] if path.exists() else None
    return (
        run["earlier_steps"] + sum(island["steps"] for island in run["islands"] or ()) if run else 0
    )


@pytest.fixture
def running_search(tmp_path):
    """The script's process, its workers and its checkpoint, once that has at least one step."""
    script, checkpoint = tmp_path / "script.py", tmp_path / "run.json"
    script.write_text(SCRIPT)
    with subprocess.Popen(
        [sys.executable, script, checkpoint],
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            while not (read_saved_steps(checkpoint) and psutil.Process(process.pid).children()):
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.05)
            workers = psutil.Process(process.pid).children()
            assert len(workers) == 1
            yield process, workers, checkpoint
        finally:
            process.kill()


def test_ctrl_c_ends_the_search_quietly_with_its_work_saved(running_search):
    process, _, checkpoint = running_search
    os.killpg(process.pid, signal.SIGINT)
    assert process.communicate(timeout=120) == (f"True {read_saved_steps(checkpoint)}\n", "")


def test_workers_exit_with_a_killed_search_which_can_be_resumed(running_search):
    process, _, checkpoint = running_search
    process.kill()
    # The workers keep standard error open until they exit.
    assert process.communicate(timeout=120) == ("", "")
    steps, snapshots = read_saved_steps(checkpoint), []
    problem = load_case(steps=steps + 10, **OPTIONS)
    learned = learn(*problem, checkpoint=checkpoint, resume=True, progress=snapshots.append)
    assert (snapshots[0].steps, learned.steps) == (steps, steps + 10)


def test_a_worker_that_dies_is_reported_and_the_checkpoint_is_kept(running_search):
    process, workers, checkpoint = running_search
    workers[0].kill()
    assert "a worker process died" in process.communicate(timeout=120)[1]
    assert read_saved_steps(checkpoint)
