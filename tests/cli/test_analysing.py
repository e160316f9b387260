import pytest

from tests.cli.sample_grammars import LEXICON, RULES, TABLE, WORDS

READ_NOTE = "note: read words.txt as a word list: 8 words, 8 tokens\n"


def test_score_gives_the_fixed_keys(mdlc):
    assert mdlc("score rules.mdl words.txt --json") == (
        0,
        '{"lexicon": 96, "phonology": 49, "data": 24, "total": 169, "underivable": []}\n',
        READ_NOTE,
    )


def test_score_shows_weights_only_where_there_are_any(mdlc, write):
    assert ["data", "24"] in mdlc("score rules.mdl words.txt").rows
    write("heavy.mdl", RULES.replace("bits = whole", "bits = whole, data = 50"))
    assert ["data", "24", "×", "50", "1,200"] in mdlc("score heavy.mdl words.txt").rows


def test_an_underivable_word_is_named_with_its_nearest_form(mdlc, write):
    write("more.txt", "bat bad dupaaa")
    result = mdlc("score rules.mdl more.txt")
    assert result.status == 1
    assert ["bad", "bat"] in result.rows
    assert ["dupaaa", "dupa"] in result.rows
    score = mdlc("score rules.mdl more.txt --json").json
    assert (score["data"], score["total"], score["underivable"]) == (None, None, ["bad", "dupaaa"])


def test_score_explains_an_infinite_tie(mdlc, write):
    write("free.mdl", TABLE + LEXICON + "constraints { Max([]) >> Dep([+cons]) >> Dep([+labial]) }")
    result = mdlc("score free.mdl words.txt --json")
    assert (result.status, result.json["total"]) == (1, None)
    assert "infinite" in result.err
    assert "`a`" in result.err


def test_scoring_a_starting_point_says_that_it_has_no_lexicon(mdlc):
    result = mdlc("score start.mdl words.txt")
    assert result.status == 1
    assert "no lexicon" in result.err


@pytest.mark.parametrize("grammar", ["rules.mdl", "ranking.mdl"])
def test_parse_gives_one_entry_for_each_distinct_word(mdlc, write, grammar):
    write("some.txt", "bada bat zuz bat")
    result = mdlc(f"parse {grammar} some.txt --json")
    assert result.status == 0
    assert [[e[key] for key in ("word", "bits", "morphemes", "pieces")] for e in result.json] == [
        ["bada", 3, ["bad", "a"], ["bad", "a"]],
        ["bat", 3, ["bad"], ["bat"]],
        ["zuz", None, [], []],
    ]
    assert ["bada", "3", "bad+a", "bad+a", "stem", "suffix"] in mdlc(
        f"parse {grammar} some.txt"
    ).rows


@pytest.mark.parametrize("grammar", ["rules.mdl", "ranking.mdl"])
def test_derive_maps_each_underlying_form_to_its_outputs(mdlc, grammar):
    assert mdlc(f"derive {grammar} bad bad+a --json", "t a b").json == {
        "bad": ["bat"],
        "bad+a": ["bada"],
        "tab": ["tap"],
    }


def test_a_hyphen_in_an_underlying_form_gets_a_hint_with_the_boundary_symbol(mdlc):
    result = mdlc("derive rules.mdl bad-a")
    assert result.status == 2
    assert "write `bad+a`" in result.err


def test_a_derivation_table_marks_blocked_sites(mdlc):
    assert mdlc("derive rules.mdl bad /bad+a/ baz").out.splitlines()[:5] == [
        "underlying                           /bad/  /bad+a/  /baz/",
        "───────────────────────────────────  ─────  ───────  ──────────────────",
        "devoicing: [+cons] → [-voice] / _ #  bat    —        — (blocked: ba⟨z⟩)",
        "───────────────────────────────────  ─────  ───────  ──────────────────",
        "surface                              [bat]  [bada]   [baz]",
    ]


def test_forty_optional_sites_show_some_outputs_and_their_number(mdlc, write):
    write("optional.mdl", TABLE + "rules { d -> t optional }")
    assert f"has {2**40:,} outputs; 8 are shown" in mdlc("derive optional.mdl", "da" * 40).out
    result = mdlc("derive optional.mdl --json", "da" * 40)
    assert len(result.json["da" * 40]) == 1024
    assert f"{2**40:,}" in result.err


def test_a_tableau_has_a_winner_fatal_marks_and_shading(mdlc):
    lines = mdlc("derive ranking.mdl bad --candidate zuzu").out.splitlines()
    rows = {cells[0]: cells[1:] for cells in ([c.strip() for c in n.split("│")] for n in lines)}
    assert rows["☞ bat"][-1].rstrip("░") == "*"
    assert rows["bad"][0] == "*!"
    assert set("".join(rows["bad"][1:])) == {"░"}
    assert rows["zuzu"][2] == "*!"


def test_rules_take_no_candidates(mdlc):
    result = mdlc("derive rules.mdl bad --candidate bat")
    assert (result.status, result.out) == (2, "")


def test_show_gives_the_bits_of_each_state_and_rule_and_the_blocked_segments(mdlc):
    description = mdlc("show rules.mdl --json").json
    assert sum(state["bits"] for state in description["states"]) == description["lexicon"] == 96
    assert description["rules"][0]["bits"] == 45
    assert [blocked["segment"] for blocked in description["rules"][0]["blocked"]] == ["z"]
    text = mdlc("show rules.mdl").out
    assert "devoicing: [+cons] → [-voice] / _ #    45" in text
    assert "∅ a" in text
    assert "Blocked" in text


@pytest.mark.parametrize("grammar", ["rules.mdl", "ranking.mdl"])
def test_the_codes_that_show_lays_out_add_up_to_the_grammar(mdlc, grammar):
    description = mdlc(f"show {grammar} --bits --json").json
    lines = mdlc(f"show {grammar} --bits").rows
    codes = [code for line in lines if set("".join(line)) <= set("01") for code in line]
    assert len("".join(codes)) == description["lexicon"] + description["phonology"]


@pytest.mark.parametrize(
    "lexicon", ["", "wordlist by segments { }", "wordlist by features { bad{-a} }"]
)
@pytest.mark.parametrize("phonology", ["", "constraints { Faith }"])
@pytest.mark.parametrize("bits", ["whole", "adaptive"])
def test_every_kind_of_grammar_is_shown_checked_and_reported(mdlc, write, lexicon, phonology, bits):
    write("any.mdl", f"{TABLE}{lexicon}\n{phonology}\nmetric {{ bits = {bits} }}")
    write("two.txt", "bad bada")
    for line in (
        "show any.mdl --bits",
        "check any.mdl two.txt",
        "report any.mdl two.txt -o r.html",
    ):
        assert mdlc(line).status == mdlc(line, "--json").status == 0


def test_check_with_a_corpus_reports_unused_parts_and_underivable_words(mdlc, write):
    write("few.txt", "bada pat dupu")
    result = mdlc("check rules.mdl few.txt --json")
    messages = [warning["message"] for warning in result.json["warnings"]]
    assert result.status == 0
    assert any("never applies" in message for message in messages)
    assert "no word uses 2 morphemes of state `stem`: `tab`, `dup`" in messages
    assert "the grammar cannot derive 1 word: `dupu`" in messages


def test_a_valid_grammar_and_a_starting_point_pass_the_check(mdlc):
    assert mdlc("check ranking.mdl words.txt") == (0, "No problems found.\n", READ_NOTE)
    assert mdlc("check start.mdl words.txt") == (0, "No problems found.\n", READ_NOTE)


def test_check_reports_an_error_on_both_streams(mdlc, write):
    write("bad.mdl", RULES.replace("[-voice]", "[-vocie]"))
    result = mdlc("check bad.mdl --json")
    assert result.status == 2
    assert (result.json["errors"][0]["file"], result.json["errors"][0]["line"]) == ("bad.mdl", 18)
    assert "^^^^^ did you mean `voice`?" in result.err


def test_compare_names_the_winner_and_the_parts_that_decide(mdlc):
    result = mdlc("compare listing.mdl rules.mdl ranking.mdl words.txt --json")
    for entry in result.json["grammars"]:
        assert mdlc(f"score {entry['name']} words.txt --json").json.items() <= entry.items()
    assert result.json["winner"] == "listing.mdl"
    assert {word["word"] for word in result.json["words"][:2]} == {"bat", "tap"}
    assert "listing.mdl beats rules.mdl by" in mdlc("compare listing.mdl rules.mdl words.txt").out


def test_generated_words_are_a_corpus(mdlc):
    assert sorted(mdlc("generate rules.mdl").out.split()) == sorted(WORDS)
    assert mdlc("generate rules.mdl --sample 50 -o new.txt").out == ""
    assert mdlc("score rules.mdl new.txt --json").json["data"] == 150


def test_an_infinite_language_is_truncated_with_a_warning(mdlc, write):
    write("loop.mdl", TABLE + "lexicon {\n start -> s\n s { ta du } -> s, end\n}")
    result = mdlc("generate loop.mdl")
    assert len(result.out.split()) == 1000
    assert "more than 1,000 words" in result.err
    assert mdlc("generate loop.mdl -n 2 --json").json == [
        {"word": "ta", "bits": 2, "morphemes": ["ta"]},
        {"word": "du", "bits": 2, "morphemes": ["du"]},
    ]


@pytest.mark.parametrize("line", ["start.mdl", "rules.mdl -n 0", "rules.mdl -n 999999999999"])
def test_generate_rejects_an_empty_lexicon_and_a_count_out_of_range(mdlc, line):
    assert mdlc(f"generate {line}")[:2] == (2, "")


@pytest.mark.parametrize("file_name", ["words", "wrods.txt"])
def test_a_missing_file_gets_a_hint_with_the_nearest_name(mdlc, file_name):
    result = mdlc(f"score rules.mdl {file_name}")
    assert result.status == 2
    assert "did you mean `words.txt`?" in result.err
