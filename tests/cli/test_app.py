import os
import subprocess
import sys

import pytest

from mdlc.automata.kernel import kernel
from mdlc.cli.app import COMMANDS
from mdlc.cli.compilation import announce_compilation
from tests.cli.sample_grammars import RULES, TABLE

PROGRAM = [sys.executable, "-m", "mdlc"]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_and_takes_json(mdlc, command):
    result = mdlc(f"{command} --help")
    assert result.status == 0
    assert "--json" in result.out
    assert command in mdlc("--help").out


@pytest.mark.parametrize(
    "line",
    [
        "scoer rules.mdl words.txt",
        "score rules.mdl",
        "score missing.mdl words.txt",
        "score rules.mdl missing.txt",
        "score . words.txt",
        "score - -",
        "score rules.mdl words.txt --column",
        "derive rules.mdl bax",
        "compare rules.mdl listing.mdl",
        "export rules.mdl --to pdf",
        "decode missing.bin",
        "learn start.mdl words.txt --seed many",
        "learn start.mdl words.txt --time -1",
        "learn start.mdl words.txt --time nan",
        "learn start.mdl words.txt --jobs 0",
        "learn start.mdl words.txt --strategy luck",
        "learn start.mdl words.txt --fixed everything",
        "learn start.mdl words.txt --resume",
        "learn start.mdl words.txt --resume -o out.mdl",
    ],
)
def test_bad_usage_or_input_is_status_two_with_a_message_and_no_result(mdlc, line):
    result = mdlc(line)
    assert (result.status, result.out) == (2, "")
    assert "error:" in result.err.lower()


@pytest.mark.parametrize("command", ["score", "parse", "check", "learn", "compare"])
def test_a_grammar_and_a_corpus_in_the_wrong_order_are_reported(mdlc, command):
    result = mdlc(f"{command} words.txt rules.mdl")
    assert result.status == 2
    assert "wrong order" in result.err


def test_commands_without_kernels_never_import_numba(write):
    script = (
        "import sys; from mdlc.cli import run\n"
        "for line in '--help', 'check rules.mdl', 'show ranking.mdl --bits', 'fmt rules.mdl':\n"
        "    assert run(line.split()) == 0\n"
        "assert not {'numba', 'numpy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-X", "utf8", "-c", script], check=True, capture_output=True)


def test_arguments_files_and_output_are_utf8_in_an_ascii_locale(write):
    write("ʃ.mdl", RULES.replace("  z +", "  ʒ +"))
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    result = subprocess.run(
        [*PROGRAM, "derive", "ʃ.mdl", "ʒad"], capture_output=True, env=os.environ | ascii_only
    )
    assert result.stderr == b"" or b"compiling" in result.stderr
    assert "[ʒat]" in result.stdout.decode()


def test_a_closed_pipe_ends_a_command_quietly(write):
    write("plain.mdl", TABLE)
    read_descriptor, write_descriptor = os.pipe()
    os.close(read_descriptor)
    result = subprocess.run(
        [*PROGRAM, "show", "plain.mdl"], stdout=write_descriptor, stderr=subprocess.PIPE
    )
    os.close(write_descriptor)
    assert (result.returncode, result.stderr) == (0, b"")


def test_compiling_is_announced_once(capsys, monkeypatch, tmp_path):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    value = 1
    with announce_compilation():
        assert kernel(lambda: value)() + kernel(lambda: -value)() == 0
    assert capsys.readouterr().err.count("compiling") == 1


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("learn a b --time soon", "'--time': 'soon' is not a number."),
        ("learn a b --jobs 1.5", "'--jobs': '1.5' is not a whole number."),
        ("init a --theory hg", "'--theory': 'hg' is not one of"),
        ("learn", "Usage: mdlc learn [OPTIONS] GRAMMAR CORPUS\n"),
    ],
)
def test_a_usage_error_names_the_option_and_its_value(mdlc, command, expected):
    result = mdlc(command)
    assert result.status == 2 and expected in result.err
