import json
from pathlib import Path
from typing import NamedTuple

import pytest

from mdlc.cli import run
from tests.cli import sample_grammars


class CommandResult(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def rows(self):
        return [line.split() for line in self.out.splitlines()]


@pytest.fixture
def write(tmp_path, monkeypatch):
    """A function that writes a file in a temporary working directory with the sample grammars."""
    monkeypatch.chdir(tmp_path)

    def write_file(name, text):
        Path(name).write_text(text, encoding="utf-8")
        return name

    write_file("rules.mdl", sample_grammars.RULES)
    write_file("ranking.mdl", sample_grammars.RANKING)
    write_file("listing.mdl", sample_grammars.LISTING)
    write_file("start.mdl", sample_grammars.TABLE + "metric { data = 5 }\n")
    write_file("words.txt", "\n".join(sample_grammars.WORDS) + "\n")
    return write_file


@pytest.fixture
def mdlc(write, capsys):
    def run_command(line, *arguments):
        status = run([*line.split(), *arguments])
        return CommandResult(status, *capsys.readouterr())

    return run_command
