"""A real scheduler and two real workers, on loopback."""

import json
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest

from mdlc.model.diagnostic import MdlError
from mdlc.search.learn import learn
from mdlc.search.runtime import cluster as cluster_module
from tests.search.small import load_case

OPTIONS = {"strategy": "genetic", "population": 4, "steps": 4000}


def test_without_dask_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(MdlError, match="`cluster` extra"):
        learn(*load_case(**OPTIONS), scheduler="nowhere")


@pytest.mark.parametrize("hangs_in_handshake", [False, True])
def test_a_scheduler_that_does_not_answer_is_named(hangs_in_handshake):
    pytest.importorskip("distributed")
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if hangs_in_handshake:
            server.listen()
        address = f"tcp://127.0.0.1:{server.getsockname()[1]}"
        with pytest.raises(MdlError, match=address):
            learn(*load_case(time=1, **OPTIONS), scheduler=address)


@pytest.mark.parametrize(("time_limit", "worker_timeout"), [(1, 1000), (None, 0.5)])
def test_a_scheduler_without_workers_is_an_error(time_limit, worker_timeout, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(cluster_module, "WORKER_TIMEOUT", worker_timeout)
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=0, processes=False, **options) as empty,
        pytest.raises(MdlError, match="has no workers"),
    ):
        learn(*load_case(time=time_limit, **OPTIONS), scheduler=empty.scheduler_address)


@pytest.fixture
def cluster(tmp_path):
    distributed = pytest.importorskip("distributed")
    scheduler_file = tmp_path / "scheduler.json"
    loopback_options = [
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
    ]
    with ExitStack() as stack:

        def start_dask(*arguments):
            command = [
                sys.executable,
                "-m",
                "dask",
                *arguments,
                *loopback_options,
                "--scheduler-file",
                scheduler_file,
            ]
            process = stack.enter_context(subprocess.Popen(command, cwd=tmp_path))
            stack.callback(process.kill)
            return process

        scheduler = start_dask("scheduler", "--port", "0")
        worker_options = ["--nthreads", "2", "--no-nanny", "--local-directory", tmp_path]
        workers = [start_dask("worker", *worker_options) for _ in range(2)]
        while not (scheduler_file.exists() and scheduler_file.read_text().rstrip().endswith("}")):
            assert scheduler.poll() is None
            time.sleep(0.05)
        address = json.loads(scheduler_file.read_text())["address"]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, scheduler, workers


def test_a_cluster_that_loses_a_worker_gives_the_same_grammar_and_a_lost_scheduler_is_named(
    cluster,
):
    address, scheduler, workers = cluster

    def build_kill_callback(process):
        return lambda snapshot: process.kill() if snapshot.steps > 1000 else None

    guided = load_case(steps=60)
    assert learn(*guided, scheduler=address).grammar == learn(*guided).grammar
    local_result = learn(*load_case(**OPTIONS))
    remote_result = learn(
        *load_case(**OPTIONS), scheduler=address, progress=build_kill_callback(workers[0])
    )
    assert workers[0].wait(timeout=120) != 0
    assert local_result.score.total < local_result.start.score.total
    assert (remote_result.grammar, remote_result.steps) == (
        local_result.grammar,
        local_result.steps,
    )
    with pytest.raises(MdlError, match="stopped working"):
        learn(*load_case(**OPTIONS), scheduler=address, progress=build_kill_callback(scheduler))
