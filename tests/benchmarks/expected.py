"""Check every expected.json under a directory: `python -m tests.benchmarks.expected DIRECTORY`.

The file maps the name of a grammar beside it to any of `lexicon`, `phonology`, `data` and `total`
on `corpus.txt` (`null` is infinity), and under `derive` underlying forms to their outputs.
"""

import argparse
import json
import math
from pathlib import Path

import mdlc
from tests.benchmarks.judge import TOLERANCE, list_cases


def list_differences(case):
    expected = json.loads((case / "expected.json").read_text(encoding="utf-8"))
    for name, expected_values in expected.items():
        grammar = mdlc.load(case / name)
        score = mdlc.score(grammar, case / "corpus.txt")
        for underlying, outputs in expected_values.pop("derive", {}).items():
            derived = sorted(mdlc.derive(grammar, underlying).json()[underlying])
            if derived != sorted(outputs):
                yield f"{name}: /{underlying}/ gives {derived}, not {outputs}"
        for part, bits in expected_values.items():
            actual, bits = getattr(score, part), math.inf if bits is None else bits
            if not math.isclose(actual, bits, rel_tol=0, abs_tol=TOLERANCE):
                yield f"{name}: {part} is {actual:.4f}, not {bits}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directories", nargs="+", type=Path)
    cases = [
        c
        for directory in parser.parse_args().directories
        for c in list_cases(directory, "expected.json")
    ]
    failure_count = 0
    for case in cases:
        try:
            differences = list(list_differences(case))
        except mdlc.MdlError as error:
            differences = [str(error)]
        failure_count += bool(differences)
        print(
            "WRONG" if differences else "right", case, *(f"\n      {line}" for line in differences)
        )
    print(f"{len(cases) - failure_count} of {len(cases)} cases are right")
    raise SystemExit(bool(failure_count) or not cases)


if __name__ == "__main__":
    main()
