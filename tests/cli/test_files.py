from pathlib import Path

import pytest

from tests.cli.sample_grammars import MARKUP_SEGMENTS, MARKUP_TABLE, RULES, WORDS

UNFORMATTED = "// kept\nfeatures {\n f\n a +\n b   -\n}\nrules {   a->b }\n"


def read_text(name):
    return Path(name).read_text(encoding="utf-8")


def test_fmt_prints_and_leaves_the_file_unchanged(mdlc, write):
    result = mdlc("fmt", write("untidy.mdl", UNFORMATTED))
    assert "// kept" in result.out
    assert "a -> b" in result.out
    assert read_text("untidy.mdl") == UNFORMATTED


def test_fmt_check_fails_until_the_file_is_rewritten(mdlc, write):
    write("untidy.mdl", UNFORMATTED)
    assert mdlc("fmt --check untidy.mdl")[:2] == (1, "")
    assert mdlc("fmt --write untidy.mdl").status == 0
    assert mdlc("fmt --check untidy.mdl") == (0, "", "")


def test_init_writes_a_grammar_that_checks(mdlc):
    assert mdlc("init words.txt --theory ot --keep ə,k -o new.mdl")[:2] == (0, "")
    assert mdlc("check new.mdl words.txt").status == 0
    assert {"ə", "k", "b"} <= set(mdlc("show new.mdl --json").json["segments"])
    assert mdlc("init words.txt --theory ot --keep ə --keep k").out == read_text("new.mdl")


def test_init_replaces_a_file_only_when_asked(mdlc):
    result = mdlc("init words.txt -o rules.mdl")
    assert (result.status, read_text("rules.mdl")) == (2, RULES)
    assert "--force" in result.err
    assert mdlc("init words.txt -o rules.mdl --force").status == 0
    assert read_text("rules.mdl") != RULES


@pytest.mark.parametrize("grammar", ["rules.mdl", "ranking.mdl"])
def test_a_message_has_the_length_of_the_score_and_decodes(mdlc, write, grammar):
    write("tokens.txt", "bat 2\ntaba\nbat\n")
    score = mdlc(f"score {grammar} tokens.txt --json").json
    assert score.items() <= mdlc(f"encode {grammar} tokens.txt -o m.bin --json").json.items()
    assert mdlc("decode m.bin --grammar g.mdl --corpus c.txt")[:2] == (0, "")
    assert read_text("c.txt") == "bat\nbat\ntaba\nbat\n"
    assert mdlc("score g.mdl c.txt --json").json == score


def test_an_underivable_corpus_is_not_encoded_and_the_old_file_is_unchanged(mdlc, write):
    write("m.bin", "precious")
    result = mdlc("encode rules.mdl -o m.bin --json", write("more.txt", "bat zuz"))
    assert (result.status, result.json["underivable"], read_text("m.bin")) == (
        1,
        ["zuz"],
        "precious",
    )


def test_a_damaged_message_writes_nothing(mdlc):
    mdlc("encode rules.mdl words.txt -o m.bin")
    Path("m.bin").write_bytes(Path("m.bin").read_bytes()[:-3])
    result = mdlc("decode m.bin --grammar g.mdl --corpus c.txt")
    assert result.status == 2
    assert "damaged" in result.err
    assert not Path("g.mdl").exists()


def test_export_writes_the_symbol_tables_beside_the_transducer(mdlc):
    assert "-o" in mdlc("export rules.mdl --to att").err
    assert mdlc("export rules.mdl --to att -o machine.att").status == 0
    assert Path("machine.syms").exists()
    assert "digraph" in mdlc("export rules.mdl --to dot").out
    assert mdlc("export rules.mdl --to json --json").json == mdlc("export rules.mdl --to json").json


@pytest.mark.parametrize(
    "line",
    [
        "learn start.mdl words.txt -o start.mdl",
        "learn start.mdl words.txt -o ./sub/../words.txt",
        "learn start.mdl words.txt --history words.txt",
        "learn start.mdl words.txt --checkpoint start.mdl",
        "learn outer.mdl words.txt -o start.mdl",
        "encode rules.mdl words.txt -o words.txt",
        "decode words.txt --corpus words.txt",
        "report rules.mdl words.txt -o link.txt",
        "export rules.mdl --to dot -o rules.mdl",
        "export g.syms --to att -o g.att",
        "generate rules.mdl -o rules.mdl",
        "init words.txt -o words.txt --force",
    ],
)
def test_no_command_replaces_one_of_its_inputs(mdlc, write, line):
    write("outer.mdl", 'import "start.mdl"\n')
    write("g.syms", RULES)
    Path("link.txt").symlink_to("words.txt")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    Path("sub").mkdir()
    result = mdlc(line)
    assert result.status == 2
    assert "is an input" in result.err
    assert {path: path.read_bytes() for path in Path().iterdir() if path.is_file()} == before


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ("-o nowhere/out.mdl", "no directory `nowhere`"),
        ("-o .", "is a directory"),
        ("-o words.txt/out.mdl", "not a directory"),
        ("-o same --history same", "two outputs"),
    ],
)
def test_output_paths_are_validated_before_the_search(mdlc, options, reason):
    result = mdlc(f"learn start.mdl words.txt {options}")
    assert result.status == 2
    assert reason in result.err
    assert "step" not in result.err


def test_segments_that_look_like_markup_stay_text(mdlc, write):
    write("table.csv", MARKUP_TABLE)
    write("odd.txt", "\n".join(MARKUP_SEGMENTS))
    listed = " ".join(f'"{segment}"' for segment in MARKUP_SEGMENTS)
    lexicon = f"lexicon {{\n start -> s\n s {{ {listed} }} -> end\n}}\n"
    write("odd.mdl", f'features from "table.csv"\n{lexicon}')
    write("odd-ot.mdl", f'features from "table.csv"\n{lexicon}constraints {{ Faith }}')
    for line in (
        "show odd.mdl --bits",
        "parse odd.mdl odd.txt",
        "generate odd.mdl --analyses",
        f"derive odd.mdl {' '.join(MARKUP_SEGMENTS)}",
        f"derive odd-ot.mdl {' '.join(MARKUP_SEGMENTS)}",
    ):
        output = mdlc(line).out
        assert all(segment in output for segment in MARKUP_SEGMENTS), line


def test_a_report_holds_every_word_and_needs_no_other_file(mdlc):
    assert mdlc("report rules.mdl words.txt -o r.html --json").json["total"] == 169
    page = read_text("r.html")
    assert all(word in page for word in WORDS)
    assert "http" not in page
    assert "src=" not in page


def test_a_report_names_the_line_of_a_bad_history(mdlc, write):
    write("h.jsonl", '{"seconds": 0, "total": 9, "lexicon": 3, "phonology": 3, "data": 3}\n[1]\n')
    result = mdlc("report rules.mdl words.txt -o r.html --history h.jsonl")
    assert result.status == 2
    assert "h.jsonl:2" in result.err
