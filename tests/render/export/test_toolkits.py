"""The `att` export, composed by foma and HFST as the manual says."""

import shutil
import subprocess

import pytest

import mdlc

GRAMMAR = """
import features.ipa
keep segments a ã i t d n z t͡ʃ

lexicon {
  start -> stem
  stem { tad tan it͡ʃ } -> suffix
  suffix { 0 a z } -> end
}

rules {
  0 -> i / Sibilant _ z
  V -> [+nasal] / _ n
  n -> 0 / _ #
  d -> t / _ #
}
"""
WORDS = {"tat", "tada", "tadz", "tã", "tãna", "tãnz", "it͡ʃ", "it͡ʃa", "it͡ʃiz"}
MACHINES = ["g", "g.rule1", "g.rule2", "g.rule3", "g.rule4", "g.surface"]


def export_grammar(directory, text=GRAMMAR):
    (directory / "g.mdl").write_text(text, encoding="utf-8")
    mdlc.export(directory / "g.mdl", to="att", output=directory / "g.att")


def run_script(script, directory):
    command = ["bash", "-o", "pipefail", "-ec", script]
    process = subprocess.run(command, cwd=directory, capture_output=True, check=True)
    return process.stdout.decode().splitlines()


@pytest.mark.skipif(not shutil.which("foma"), reason="foma is not installed")
def test_foma_composes_the_surface_language(tmp_path):
    export_grammar(tmp_path)
    # `compose net` takes the top of the stack first.
    reads = "".join(f"-e 'read att {name}.att' " for name in reversed(MACHINES))
    run_script(f"foma {reads} -e 'compose net' -e 'print lower-words > words.txt' -s", tmp_path)
    assert set((tmp_path / "words.txt").read_text(encoding="utf-8").split()) == WORDS


@pytest.mark.skipif(not shutil.which("hfst-txt2fst"), reason="HFST is not installed")
def test_hfst_composes_the_surface_language(tmp_path):
    export_grammar(tmp_path)
    script = f"for m in {' '.join(MACHINES)}; do hfst-txt2fst $m.att -o $m.hfst; done; cat g.hfst"
    script += "".join(f" | hfst-compose -2 {name}.hfst" for name in MACHINES[1:])
    assert (
        set(run_script(f"{script} | hfst-project -p output | hfst-fst2strings", tmp_path)) == WORDS
    )


@pytest.mark.skipif(not shutil.which("hfst-txt2fst"), reason="HFST is not installed")
def test_hfst_weighs_candidates_by_their_violations(tmp_path):
    export_grammar(
        tmp_path,
        "import features.ipa\nkeep segments a t d\nwordlist by segments { d }\n"
        "constraints { Ident }\ngen { delete, substitute }",
    )
    script = "for m in g*.att; do hfst-txt2fst $m -o $m.hfst; done; cat g.att.hfst"
    script += "".join(
        f" | hfst-compose -2 g.{m}.att.hfst" for m in ("gen", "constraint1", "surface")
    )
    lines = run_script(f"{script} | hfst-project -p output | hfst-fst2strings -w", tmp_path)
    weights = {word: float(weight) for word, weight in (line.split("\t") for line in lines)}
    assert (weights[""], weights["d"], weights["t"]) == (0, 0, 1)


def test_a_second_export_removes_only_its_own_stale_machines(tmp_path):
    export_grammar(tmp_path)
    others = {"g.rule4.att.bak", "g2.rule4.att", "g.rules.att"}
    for name in others:
        (tmp_path / name).touch()
    export_grammar(tmp_path, GRAMMAR.replace("n -> 0 / _ #", "").replace("d -> t / _ #", ""))
    expected = {"g.mdl", "g.att", "g.syms", "g.rule1.att", "g.rule2.att", "g.surface.att"}
    assert {path.name for path in tmp_path.iterdir()} == expected | others


def test_otsoft_gets_ascii_with_crlf_and_one_winner_in_each_tableau(tmp_path):
    (tmp_path / "g.mdl").write_text(
        "import features.ipa\nkeep segments ə ʃ ŋ\nconstraints { *ʃ ŋ >> Dep >> Max }",
        encoding="utf-8",
    )
    mdlc.export(tmp_path / "g.mdl", "əʃŋ", to="otsoft", output=tmp_path / "g.txt")
    lines = (tmp_path / "g.txt").read_bytes().decode("ascii").removesuffix("\r\n").split("\r\n")
    header, _, *rows = (line.split("\t") for line in lines)
    assert header == ["", "", "", "*S N", "Dep", "Max"]
    assert [row[:3] for row in rows if row[0]] == [["/@SN/", "[@S]", "1"], ["/@SN/", "[@N]", "1"]]
    assert {row[2] for row in rows if not row[0]} == {"0"}
    assert rows.count(["", "[@SN]", "0", "1", "0", "0"]) == 2
