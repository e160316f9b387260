import json
import signal
import subprocess
import sys
from dataclasses import fields
from itertools import count
from pathlib import Path
from time import monotonic, sleep

import pytest

from mdlc.api.inputs import read_both
from mdlc.cli import progress, run
from mdlc.evaluate.ablation import Ablation
from mdlc.language.placeholders import RANKING_PLACEHOLDER, RULES_PLACEHOLDER
from mdlc.model.grammar import Search
from tests.cli.sample_grammars import TABLE

LEARN = "learn start.mdl words.txt --jobs 1 --strategy anneal"


@pytest.fixture
def pending_interrupt(monkeypatch):
    """Raise `KeyboardInterrupt` in the next search, at its first update with `steps` > 0."""
    update = progress._Log.update

    def interrupt(log, snapshot):
        if snapshot.steps:
            monkeypatch.setattr(progress._Log, "update", update)
            raise KeyboardInterrupt

    monkeypatch.setattr(progress._Log, "update", interrupt)


def test_every_option_of_a_search_block_is_a_flag(mdlc):
    output = mdlc("learn --help").out
    assert all(f"--{option.name.replace('_', '-')} " in output for option in fields(Search))


def test_without_an_output_the_grammar_alone_goes_to_standard_output(mdlc, write):
    result = mdlc("learn start.mdl words.txt --jobs 1")
    assert " steps and " in result.err
    assert mdlc("score", write("out.mdl", result.out), "words.txt").status == 0


def test_a_finished_run_writes_only_its_grammar(mdlc):
    before = set(Path().iterdir())
    result = mdlc(f"{LEARN} --cooling 0.98 -o out.mdl --json")
    assert result.json["finished"]
    assert result.json["total"] <= result.json["start"]["total"]
    assert mdlc("score out.mdl words.txt --json").json.items() <= result.json.items()
    assert set(Path().iterdir()) - before == {Path("out.mdl")}


def test_a_flag_overrides_the_file_for_this_run_only(mdlc, write):
    write("start.mdl", TABLE + "search { steps = 300 }")
    assert mdlc(f"{LEARN} --json").json["steps"] == 300
    result = mdlc(f"{LEARN} --steps 20 --time 1000 --json")
    assert result.json["steps"] == 20
    assert "steps = 300" in result.json["grammar"]
    assert "time" not in result.json["grammar"]


def test_the_summary_explains_each_rule(mdlc):
    result = mdlc("learn rules.mdl words.txt --jobs 1 --fixed rules,lexicon -o out.mdl")
    assert "devoicing: [+cons] → [-voice] / _ #" in result.out
    assert "/bad/ → [bat]" in result.out


def test_ctrl_c_writes_the_best_so_far_and_resume_continues(mdlc, pending_interrupt):
    result = mdlc(f"{LEARN} --steps 200 -o out.mdl")
    assert result.status == 130
    assert "--resume" in result.err
    assert mdlc("score out.mdl words.txt").status == 0
    resumed = mdlc(f"{LEARN} --steps 400 -o out.mdl --resume --json")
    assert (resumed.status, resumed.json["steps"]) == (0, 400)


def test_a_checkpoint_is_preserved_by_an_invalid_command_and_by_a_new_run(
    mdlc, write, pending_interrupt
):
    mdlc(f"{LEARN} --steps 10 -o out.mdl")
    assert mdlc("learn start.mdl missing.txt -o out.mdl").status == 2
    assert mdlc("learn start.mdl -o out.mdl --resume", write("other.txt", "bat")).status == 2
    assert Path("out.mdl.checkpoint").exists()
    unfinished = Path("out.mdl.checkpoint").read_bytes()
    rerun = mdlc(f"{LEARN} --steps 10 -o out.mdl")
    assert rerun.status == 0 and "out.mdl.checkpoint.1" in rerun.err
    assert Path("out.mdl.checkpoint.1").read_bytes() == unfinished


@pytest.mark.parametrize("limit", ["--time 0.2", "--steps 5"])
def test_the_default_checkpoint_is_kept_when_a_limit_ends_the_search(mdlc, limit):
    assert "--resume" in mdlc(f"{LEARN} --cooling 0.99999999 {limit} -o out.mdl").err
    assert mdlc(f"{LEARN} --cooling 0.99999999 --steps 9 -o out.mdl --resume").status == 0


@pytest.mark.parametrize("command", [f"{LEARN} --steps 0 -o", "decode message.bin --grammar"])
@pytest.mark.parametrize("name", ["out.mdl", "out.txt"])
def test_a_handwritten_or_edited_grammar_is_replaced_only_with_force(mdlc, write, command, name):
    mdlc("encode rules.mdl words.txt -o message.bin")
    assert [mdlc(command, name).status for _ in range(2)] == [0, 0]
    written = Path(name).read_text(encoding="utf-8")
    for text in (TABLE, "// mine\n" + written, written + "// mine\n"):
        refused = mdlc(command, write(name, text))
        assert refused.status == 2 and "--force" in refused.err
        assert Path(name).read_text(encoding="utf-8") == text
    assert mdlc(command, name, "--force").status == 0
    assert Path(name).read_text(encoding="utf-8") == written


def test_a_learned_file_keeps_the_comments_of_its_start(mdlc, write):
    rules = "// on rules\nrules {\n  // on devoicing\n  [+cons] -> [-voice] / _ #  // final\n}\n"
    write("start.mdl", f"// header\n\n{TABLE}\n// on search\nsearch {{ }}\n{rules}\n// footer\n")
    mdlc(f"{LEARN} --steps 0 -o once.mdl")
    mdlc("learn once.mdl words.txt --steps 0 -o twice.mdl")
    text = Path("once.mdl").read_text(encoding="utf-8")
    assert text.startswith("// header\n\nfeatures")
    assert rules in text and "// on search\n" in text and "}\n\n// footer\n" in text
    assert Path("twice.mdl").read_text(encoding="utf-8") == text
    assert mdlc("fmt --check once.mdl").status == 0


@pytest.mark.parametrize("theory", ["rules", "ot"])
def test_a_learned_file_lacks_the_placeholder_but_keeps_the_comments_beside_it(mdlc, write, theory):
    start = mdlc(f"init words.txt --theory {theory}").out
    placeholder = RULES_PLACEHOLDER if theory == "rules" else RANKING_PLACEHOLDER
    assert placeholder in start
    write("start.mdl", start.replace(placeholder, f"// before\n{placeholder}// after\n"))
    text = mdlc("learn start.mdl words.txt --steps 0").out
    assert "// before\n// after\n" in text and "// A grammar for words.txt" in text
    assert "mdlc learn" not in text


def test_an_explanation_that_exceeds_the_time_limit_is_marked_unmeasured(mdlc, monkeypatch):
    monkeypatch.setattr(Ablation, "compute_total", lambda *_: any(False for _ in count()))
    result = mdlc("learn rules.mdl words.txt --fixed rules,lexicon --time 0.5 --json")
    (explanation,) = result.json["explanation"]
    assert (result.status, explanation["bits"], explanation["measured"]) == (0, None, False)


def test_a_named_checkpoint_is_kept_when_the_step_limit_ends_the_search(mdlc):
    mdlc(f"{LEARN} --steps 100 --checkpoint c.json")
    assert mdlc(f"{LEARN} --steps 200 --checkpoint c.json --resume --json").json["steps"] == 200


def test_ctrl_c_while_the_files_are_read_still_writes_a_grammar(mdlc, monkeypatch):
    def interrupt_and_read(*arguments):
        signal.raise_signal(signal.SIGINT)
        return read_both(*arguments)

    monkeypatch.setattr("mdlc.api.learning.read_both", interrupt_and_read)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        assert mdlc(f"{LEARN} -o out.mdl").status == 130
    finally:
        assert signal.signal(signal.SIGINT, before) is signal.default_int_handler
    assert mdlc("score out.mdl words.txt").status == 0


def test_ctrl_c_while_the_program_is_imported_gives_no_traceback():
    script = """
import sys
from mdlc.cli import main

class Interrupter:
    def find_spec(self, name, *_):
        if name == "typer":
            raise KeyboardInterrupt

sys.meta_path.insert(0, Interrupter())
main()
"""
    process = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert (process.returncode, process.stderr) == (130, b"")


def test_on_a_terminal_progress_is_drawn_in_place_with_the_current_rules(mdlc, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    output = mdlc("learn rules.mdl words.txt --steps 0 -o out.mdl").err
    assert "total 169" in output
    assert "[+cons] → [-voice]" in output
    assert "Ctrl-C" in output


@pytest.mark.parametrize("method", ["kill", "terminate"])
def test_a_killed_or_terminated_run_is_resumed(mdlc, method):
    program = [sys.executable, "-m", "mdlc", *LEARN.split(), "--cooling", "0.99999999"]
    with subprocess.Popen([*program, "-o", "out.mdl"], stderr=subprocess.PIPE) as process:
        while process.poll() is None and not Path("out.mdl.checkpoint").exists():
            sleep(0.02)
        getattr(process, method)()
        process.communicate()
    assert Path("out.mdl").exists() == (process.returncode == 130) == (method == "terminate")
    assert mdlc(f"{LEARN} --cooling 0.99999999 -o out.mdl --resume --steps 10").status == 0
    assert mdlc("score out.mdl words.txt").status == 0


def test_a_history_becomes_the_curve_of_a_report(mdlc):
    total = mdlc(f"{LEARN} --steps 500 -o out.mdl --history h.jsonl --json").json["total"]
    assert json.loads(Path("h.jsonl").read_text().splitlines()[-1])["total"] == pytest.approx(total)
    assert mdlc("report out.mdl words.txt --history h.jsonl -o r.html").status == 0
    assert 'id="curve"' in Path("r.html").read_text(encoding="utf-8")


def test_time_spent_before_the_search_counts_against_the_time_limit(mdlc, capsys):
    assert run([*LEARN.split(), "--time", "100", "--json"], started=monotonic() - 100) == 0
    assert json.loads(capsys.readouterr().out)["steps"] == 0
