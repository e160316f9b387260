"""Running the fenced snippets of a Markdown page, in order, in one directory.

| tag | must |
|---|---|
| `mdl` | load as a grammar |
| `mdl fragment` | be well formed, though it has no feature table |
| `python` | run; the fences of a page share their names |
| `sh` | succeed; `sh needs PROGRAM` is skipped where that program is not installed |
| `sh elsewhere` | be well formed, as it runs only on another kind of system |
| `text output` | be lines that the latest `sh` printed, in order, with `…` for anything |
"""

import os
import re
import shutil
import subprocess
import sysconfig
from contextlib import chdir

from markdown_it import MarkdownIt

from mdlc.language.load import parse_grammar
from mdlc.language.syntax.parser import parse_source

PATH = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])


def list_fences(page):
    """Return the tag, first line number and text of each fence in `page`."""
    tokens = MarkdownIt().parse(page.read_text(encoding="utf-8"))
    return [(t.info.strip(), t.map[0] + 2, t.content) for t in tokens if t.type == "fence"]


def run_page(page, directory):
    namespace, output = {"__name__": "snippet"}, ""
    for tag, line, text in list_fences(page):
        # Padding makes errors point into the page.
        padded, location = "\n" * (line - 1) + text, f"{page}:{line}"
        match tag.split():
            case ["mdl"]:
                parse_grammar(padded, str(page), directory)
            case ["mdl", "fragment"]:
                parse_source(padded, str(page))
            case ["python"]:
                with chdir(directory):
                    exec(compile(padded, page, "exec"), namespace)
            case ["sh"]:
                output = _run_bash("-euxo", text, directory, location)
            case ["sh", "needs", program]:
                if shutil.which(program):
                    output = _run_bash("-euxo", text, directory, location)
            case ["sh", "elsewhere"]:
                _run_bash("-no", text, directory, location)
            case ["text", "output"]:
                assert contains_excerpt(output, text), (
                    f"{location}: the commands printed\n{output[-4000:]}"
                )
            case _:
                assert tag == "text", f"{location}: nothing checks a fence with the tag `{tag}`"


def contains_excerpt(output, excerpt):
    remaining = iter(output.splitlines())
    patterns = (".*".join(map(re.escape, line.split("…"))) for line in excerpt.splitlines())
    return all(any(re.fullmatch(p, line) for line in remaining) for p in patterns if p.strip(".*"))


def _run_bash(flags, script, directory, location):
    process = subprocess.run(
        ["bash", flags, "pipefail", "-c", script],
        cwd=directory,
        env=os.environ | {"PATH": PATH},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    assert process.returncode == 0, f"{location}\n{process.stdout[-2000:]}"
    return process.stdout
