"""Wall time and peak memory of a whole process."""

import json
import subprocess
import sys
import sysconfig
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

MDLC = Path(sysconfig.get_path("scripts")) / "mdlc"
MEBIBYTE = 2**20

# A child's `ru_maxrss` starts at its parent's size, so a small intermediate process starts it.
MEASURING_SCRIPT = """
import json, resource, subprocess, sys, time
began = time.perf_counter()
status = subprocess.call(sys.argv[2:])
seconds = time.perf_counter() - began
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
with open(sys.argv[1], "w") as report:
    json.dump([status, seconds, peak * (1 if sys.platform == "darwin" else 1024)], report)
"""


class Run(NamedTuple):
    status: int
    seconds: float
    mebibytes: float
    """The peak resident memory of the process and its descendants together."""
    output: str
    errors: str


def measure_process(command, directory=None, timeout=None):
    """Run `command`; after `timeout` seconds it is killed and its status is None."""
    with tempfile.TemporaryDirectory() as temporary_directory:
        report, output, errors = (
            Path(temporary_directory, name) for name in ("report", "out", "err")
        )
        with output.open("wb") as out, errors.open("wb") as err:
            arguments = [sys.executable, "-S", "-c", MEASURING_SCRIPT, report, *map(str, command)]
            monitor = psutil.Popen(arguments, cwd=directory, stdout=out, stderr=err)
            tree_peak = poll_process(monitor, timeout)
        measurements = json.loads(report.read_text()) if report.exists() else (None, timeout, 0)
        status, seconds, process_peak = measurements
        texts = (path.read_text(encoding="utf-8", errors="replace") for path in (output, errors))
        return Run(status, seconds, max(process_peak, tree_peak) / MEBIBYTE, *texts)


def poll_process(monitor, timeout, interval=0.25):
    peak = elapsed = 0
    while True:
        with suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
            monitor.wait(interval)
            return peak
        elapsed += interval
        with suppress(psutil.Error):
            descendants = monitor.children(recursive=True)
            peak = max(peak, sum(process.memory_info().rss for process in descendants))
            if timeout is not None and elapsed > timeout:
                for process in (monitor, *descendants):
                    process.kill()
