import subprocess
import sys

SCRIPT = """
import ctypes, threading
from mdlc.search.runtime.background import BackgroundTask

has_entered = threading.Event()

@ctypes.CFUNCTYPE(None)
def run_callback():
    has_entered.set()
    while True:
        pass

def compute_forever():
    run_callback()
    while True:
        pass

task = BackgroundTask(compute_forever)
has_entered.wait()
task.cancel()
assert isinstance(task.future.exception(), SystemExit)
"""


def test_a_task_that_is_cancelled_inside_a_c_callback_ends_without_a_traceback():
    process = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, timeout=60)
    assert (process.returncode, process.stderr) == (0, b"")
