"""Each command in a workload's directory, as a command line and as a Python call.

`python -m tests.benchmarks.calls JOB WARM_UP_DIRECTORY TIME_LIMIT` makes the call in a small
workload, to load the modules and kernels, and then prints its duration in the current directory.
Like the command, it reports on standard error if `learn` reached TIME_LIMIT.
"""

import sys
import time
from contextlib import chdir
from functools import partial
from pathlib import Path

import mdlc

GRAMMAR, CORPUS = "grammar.mdl", "corpus.txt"
CEILING_MESSAGE = "reached its ceiling"


def list_jobs(directory, time_limit):
    """Return each job's command line, and the arguments and keywords of its function.

    A job is named `command` or `command-variant`. `decode` must run after `encode`.
    """
    inputs = (directory / "inputs.txt").read_text(encoding="utf-8").split()
    word_count = (directory / CORPUS).read_bytes().count(b"\n")

    def build_job(*arguments, **options):
        words = [w for a in arguments for w in (a if isinstance(a, list) else [a])]
        flags = [
            f"--{key}" if value is True else f"--{key}={value}" for key, value in options.items()
        ]
        return words + flags, arguments, options

    return {
        "convert": build_job(CORPUS, features="features.csv", output="converted.txt"),
        "contrasts": build_job(CORPUS, features="features.csv"),
        "init": build_job(CORPUS, features="features.csv"),
        "check": build_job(GRAMMAR, CORPUS),
        "show": build_job(GRAMMAR),
        "fmt": build_job(GRAMMAR),
        "score": build_job(GRAMMAR, CORPUS),
        "compare": build_job([GRAMMAR, "rival.mdl"], CORPUS),
        "derive": build_job(GRAMMAR, *inputs),
        "parse": build_job(GRAMMAR, CORPUS),
        "generate": build_job(GRAMMAR, count=word_count),
        "encode": build_job(GRAMMAR, CORPUS, output="message.bin"),
        "decode": build_job("message.bin", grammar="decoded.mdl", corpus="decoded.txt"),
        "export": build_job(GRAMMAR, to="att", output="exported.att"),
        "report": build_job(GRAMMAR, CORPUS, output="report.html"),
        "parse-open": build_job("partial.mdl", CORPUS, open=True),
        "fill": build_job("tagged.mdl", "paradigms.csv"),
        "learn": build_job("start.mdl", CORPUS, time=time_limit),
        "learn-table": build_job("start.mdl", "paradigms.csv", time=time_limit),
    }


def get_command_name(job):
    return job.partition("-")[0]


def time_call(name, directory, time_limit):
    _, arguments, options = list_jobs(directory, time_limit)[name]
    call = partial(getattr(mdlc, get_command_name(name)), *arguments, **options)
    with chdir(directory):
        start_time = time.perf_counter()
        return call(), time.perf_counter() - start_time


if __name__ == "__main__":
    name, warm_up_directory, time_limit = sys.argv[1], Path(sys.argv[2]), float(sys.argv[3])
    time_call(name, warm_up_directory, 1)
    result, seconds = time_call(name, Path.cwd(), time_limit)
    print(seconds)
    if get_command_name(name) == "learn" and not result.finished:
        print(CEILING_MESSAGE, file=sys.stderr)
