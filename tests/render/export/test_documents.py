import csv
import json
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from mdlc.language.load import parse_grammar
from mdlc.language.syntax.morphemes import read_input
from mdlc.language.syntax.tokens import quote_text
from mdlc.model.diagnostic import LimitError, MdlError
from mdlc.render.export import FORMATS, export

SPECIAL_SEGMENTS = ["<b>", "[red]", "=1", "\\x", '"', "&lt;", "%$_^~", "{#}", "--", "\\N"]
IPA = ["ʃ", "t͡s", "kʰ", "õ", "ɛ̃", "n̩", "aː", "ŋ", "θ", "ʔ", "ɡʷ", "ǎ"]
NAMES = SPECIAL_SEGMENTS + IPA
ROWS = "".join(
    f"{quote_text(name)} {' '.join(f'{row:05b}'.replace('0', '-').replace('1', '+'))}\n"
    for row, name in enumerate(NAMES)
)
TABLE = f'features {{\n a_b "%c" voice high back\n{ROWS}}}\n'
LEXICON = (
    f'lexicon {{\n start -> "<i>"\n "<i>" {{ 0 {" ".join(map(quote_text, NAMES))} }} -> end\n}}\n'
)
RULES = """rules {
  "50% & [more]": "[red]" -> "<b>" / # _ optional
  [-a_b] -> [αback] / [αback -βhigh] []* _ ("=1") {"[red]" +, #, [0voice]} left-to-right
  0 -> ʃ / "\\\\x" _ optional
}"""
RANKING = """schema Agree(f) = *[+f][-f] | *[-f][+f]
constraints { *"[red]" # >> Agree(a_b) >> Dep([]) >> Faith >> Max([+"%c" -back]) }"""
SMALL = "features {\n syl\n a +\n t -\n}\n"


def export_text(body, to, words=()):
    grammar = parse_grammar(body)
    return export(grammar, to, [read_input(word, grammar.table) for word in words]).text


def run_program(program, *arguments, **options):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    process = subprocess.run(
        [program, *arguments], capture_output=True, encoding="utf-8", errors="replace", **options
    )
    assert process.returncode == 0, process.stdout[-2000:] + process.stderr
    return process.stdout


def draw_with_graphviz(body):
    svg = ElementTree.fromstring(run_program("dot", "-Tsvg", input=export_text(body, "dot")))
    edges = [g[0].text for g in svg.iterfind(".//{*}g[@class='edge']")]
    return " ".join(text.text for text in svg.iterfind(".//{*}text")).split(), edges


def test_graphviz_draws_every_morpheme_as_text():
    words, edges = draw_with_graphviz(TABLE + LEXICON)
    assert set(words) == {"start", "end", "<i>", "∅", *NAMES}
    assert sorted(edges) == ["q1->end", "start->q1"]


def test_graphviz_groups_a_word_list_by_its_pointers():
    words, edges = draw_with_graphviz(SMALL + "wordlist by features { ta{-t} at{-t} a }")
    assert sorted(words) == ["URs", "URs", "a", "at", "end", "start", "suffixes", "t", "ta"]
    assert sorted(edges) == ["q1->end", "q1->q2", "q2->end", "q3->end", "start->q1", "start->q3"]


def test_graphviz_counts_the_morphemes_that_exceed_the_capacity_of_a_node():
    morphemes = " ".join(f"{n:0120b}".translate({48: "a", 49: "t"}) for n in range(250))
    assert "and 50 more" in " ".join(
        draw_with_graphviz(f"{SMALL}wordlist by features {{ {morphemes} }}")[0]
    )


def typeset_text(engine, text, directory):
    (directory / "g.tex").write_text(text, encoding="utf-8")
    run_program(engine, "-interaction=nonstopmode", "-halt-on-error", "g.tex", cwd=directory)
    return run_program("pdftotext", "-layout", "-enc", "UTF-8", "g.pdf", "-", cwd=directory)


@pytest.mark.parametrize("phonology", [RULES, RANKING], ids=["rules", "ranking"])
def test_xelatex_typesets_ipa_and_special_segments_as_text(phonology, tmp_path):
    text = typeset_text("xelatex", export_text(TABLE + phonology, "latex", NAMES), tmp_path)
    for name in [*SPECIAL_SEGMENTS, "ʃ", "kʰ", "aː", "ŋ", "θ", "ʔ", "ɡʷ"]:
        assert f"/{name}/" in text


@pytest.mark.parametrize("phonology", [RULES, RANKING], ids=["rules", "ranking"])
def test_pdflatex_compiles_the_same_document(phonology, tmp_path):
    text = typeset_text("pdflatex", export_text(TABLE + phonology, "latex", NAMES), tmp_path)
    for name in ["<b>", "[red]", "=1", "\\x", "--"]:
        assert f"/{name}/" in text


def test_a_derivation_has_a_row_for_each_rule_and_a_column_for_each_output():
    rules = "rules {\n drop: t -> 0 / _ # optional\n 0 -> t / # _ a\n}"
    lines = export_text(SMALL + rules, "latex", ["tat"]).splitlines()
    assert r"(1) drop & ta & (skipped) \\" in lines
    assert r"(2)  & --- & --- \\" in lines
    assert r"Surface & {[}ta{]} & {[}tat{]} \\" in lines


def test_outputs_that_are_not_drawn_are_counted():
    text = export_text(SMALL + "rules { t -> a optional }", "latex", ["t" * 40])
    assert f"6 of {2**40:,} outputs" in text


CLUSTERS = SMALL + "wordlist by features { tt a{-t} }\nconstraints { *t t >> Max([]) >> Faith }"


def test_a_tableau_marks_the_winner_and_shades_the_irrelevant_cells():
    lines = export_text(CLUSTERS, "latex", ["tt"]).splitlines()
    assert r"\winner & tat &  &  & \shaded * \\" in lines
    assert r" & tt & *! & \shaded  & \shaded  \\" in lines


def test_otsoft_gets_a_tableau_for_each_input_of_the_lexicon():
    rows = [line.split("\t") for line in export_text(CLUSTERS, "otsoft").splitlines()]
    assert rows[0] == rows[1] == ["", "", "", "*t t", "Max([])", "Faith"]
    assert [row for row in rows[2:] if row[0]] == [
        ["a", "a", "1", "0", "0", "0"],
        ["a+t", "at", "1", "0", "0", "0"],
        ["tt", "tat", "1", "0", "0", "1"],
    ]
    assert ["", "tt", "0", "1", "0", "0"] in rows


def test_no_otsoft_cell_is_a_formula_in_a_spreadsheet():
    rows = list(
        csv.reader(export_text(TABLE + LEXICON + RANKING, "otsoft").splitlines(), "excel-tab")
    )
    assert {"/=1/", '/"/', "/--/", "<b>", "\\x", "//"} <= {row[0] for row in rows}
    assert not any(cell.startswith(("=", "+", "-", "@")) for row in rows for cell in row)


def test_otsoft_refuses_rules_and_an_infinite_lexicon():
    with pytest.raises(MdlError, match="has rules"):
        export_text(SMALL, "otsoft")
    loop = "lexicon {\n start -> x\n x { a t } -> x, end\n}\nconstraints { Faith }"
    with pytest.raises(LimitError, match="name the underlying forms"):
        export_text(SMALL + loop, "otsoft")


def test_json_holds_the_lexicon_and_the_structure_of_each_rule():
    document = json.loads(export_text(TABLE + LEXICON + RULES, "json"))
    assert list(document["segments"]) == NAMES
    assert document["lexicon"]["states"] == [
        {"name": "<i>", "morphemes": [[], *([name] for name in NAMES)], "successors": ["end"]}
    ]
    rule = document["rules"][1]
    assert rule["change"] == {"bundle": [{"feature": "back", "value": "α"}]}
    assert rule["left"][1] == {"star": {"bundle": []}}
    assert rule["right"][1]["one_of"][1] == [{"mark": "#"}]
    assert (rule["optional"], rule["direction"]) == (False, "left-to-right")


def test_json_holds_a_ranking_with_its_schemata():
    document = json.loads(export_text(CLUSTERS, "json"))
    assert document["lexicon"]["entries"][1] == {"underlying": ["a"], "suffixes": [["t"]]}
    assert document["constraints"][1] == {
        "text": "Max([])",
        "schema": "Max",
        "arguments": [{"bundle": []}],
    }
    assert document["schemata"][1]["clauses"][0]["source"] == {"parameter": "F"}


@pytest.mark.parametrize("to", [to for to in FORMATS if to != "otsoft"])
@pytest.mark.parametrize("body", ["", "wordlist by segments {}\nconstraints {}"])
def test_an_empty_starting_grammar_is_exported(body, to):
    result = export(parse_grammar(SMALL + body), to)
    assert result.text or result.files


def test_a_wrong_format_or_an_unused_form_is_an_error():
    with pytest.raises(MdlError, match="choose one of att"):
        export_text(SMALL, "pdf")
    with pytest.raises(MdlError, match="no derivations"):
        export_text(SMALL, "dot", ["ta"])
