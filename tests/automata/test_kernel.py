import os
import subprocess
import sys

import pytest

CALLEE = """from mdlc.automata.kernel import kernel
from constants import OFFSET
get_answer = kernel(lambda: {} + OFFSET)
"""
CALLER = """from callee import get_answer
from mdlc.automata.kernel import kernel
call = kernel(lambda: get_answer())
print(call(), sum(call.stats.cache_hits.values()))
"""


@pytest.fixture
def run_caller(tmp_path):
    """Return the caller's result and its number of cache hits."""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "callee.py").write_text(CALLEE.format(1))
    (tmp_path / "constants.py").write_text("OFFSET = 0")

    def run_script():
        command = [sys.executable, "-B", "caller.py"]
        output = subprocess.check_output(command, cwd=tmp_path, env=environment)
        return tuple(map(int, output.split()))

    assert run_script() == (1, 0)
    return run_script


def test_a_kernel_is_recompiled_only_when_an_imported_kernel_or_constant_changes(
    run_caller, tmp_path
):
    (tmp_path / "constants.py").write_text("OFFSET = 0  # The same value.")
    assert run_caller() == (1, 1)
    (tmp_path / "callee.py").write_text(CALLEE.format(22))
    assert run_caller() == (22, 0)
    (tmp_path / "constants.py").write_text("OFFSET = 100")
    assert run_caller() == (122, 0)


def test_a_damaged_or_unwritable_cache_causes_recompilation(run_caller, tmp_path):
    (caller_index,) = tmp_path.rglob("caller*.nbi")
    caller_index.write_bytes(b"")
    assert run_caller() == (1, 0)
    assert run_caller() == (1, 1)
    for path in tmp_path.rglob("*.nbc"):
        content = path.read_bytes()
        path.write_bytes(content[:500] + bytes(200) + content[700:])
    assert run_caller() == (1, 0)
    caller_index.unlink()
    caller_index.mkdir()
    assert run_caller() == (1, 0)
