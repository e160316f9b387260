from dataclasses import fields

import pytest

from mdlc.language.load import load_grammar, parse_grammar
from mdlc.language.printing.printer import print_grammar
from mdlc.language.semantics.changes import Blocked, list_blocked_segments
from mdlc.language.semantics.modules import MAX_IMPORT_DEPTH
from mdlc.language.semantics.settings import check_search
from mdlc.language.semantics.warnings import list_grammar_warnings
from mdlc.model.bundle import Bundle, Mark, Maybe, OneOf, Spec, Star
from mdlc.model.constraint import Edit, Faith, Gen, Phonotactic
from mdlc.model.diagnostic import LimitError, MdlError
from mdlc.model.grammar import Metric, Search
from mdlc.model.lexicon import FINAL, Hmm, WordList
from mdlc.model.rule import Direction, Rule
from mdlc.model.table import iterate_rows

TABLE = """features {
    cons voice cont
  a -    +     +
  t +    -     -
  d +    +     -
  s +    -     +
}
"""


def load_with_table(text):
    return parse_grammar(TABLE + text)


def load_bundle(text=""):
    return Bundle(tuple(Spec(spec[0], spec[1:]) for spec in text.split()))


def load_rule(text):
    return load_with_table(f"class V = [-cons]\nrules {{ {text} }}").phonology[0]


def list_members(table, bundle):
    return {table.segments[row] for row in iterate_rows(table.matching(bundle))}


def write_files(path, **files):
    for name, text in files.items():
        (path / f"{name}.mdl").write_text(text, encoding="utf-8")
    return path / "main.mdl"


def test_a_bare_table_is_a_starting_point():
    grammar = load_with_table("")
    assert grammar.table.rows == ("-++", "+--", "++-", "+-+")
    assert (grammar.lexicon, grammar.phonology, grammar.metric) == (Hmm(), (), Metric())
    assert grammar == load_with_table("lexicon { }\nrules { }") and not list_grammar_warnings(
        grammar
    )
    assert load_with_table("wordlist by features { }").lexicon == WordList("features")


def test_statements_come_in_any_order():
    statements = [TABLE, "class V = W", "class W = [-cons]", "rules { t -> d / V _ }"]
    statements += ["lexicon { s { ta } -> end\n start -> s }", "keep segments a t d"]
    assert parse_grammar("\n".join(statements)) == parse_grammar("\n".join(reversed(statements)))


def test_an_hmm_keeps_its_order_but_lists_the_empty_morpheme_first():
    grammar = load_with_table("lexicon { start -> x, end  x { ta ∅, a } -> y  y { d } -> end, x }")
    x, y = grammar.lexicon.states
    assert (grammar.lexicon.initial, x.successors, y.successors) == ((0, FINAL), (1,), (FINAL, 0))
    assert list(map(grammar.table.spell, x.morphemes)) == ["", "ta", "a"]


def test_a_morpheme_is_split_by_longest_match_unless_it_has_explicit_spaces():
    grammar = parse_grammar(
        'features { f g\na + +\nab + -\nbc - +\nb - -\n}\nlexicon { start -> s s { abc ab "a b" } }'
    )
    split = list(map(grammar.table.symbols, grammar.lexicon.states[0].morphemes))
    assert split == [["a", "bc"], ["ab"], ["a", "b"]]


def test_a_word_list_has_pointers():
    grammar = load_with_table('wordlist by segments { tat{-s, -"a d"} da {−s} a }')
    spell = grammar.table.spell
    entries = [(spell(e.underlying), set(map(spell, e.suffixes))) for e in grammar.lexicon.entries]
    assert entries == [("tat", {"s", "ad"}), ("da", {"s"}), ("a", set())]


def test_every_field_of_a_rule_is_loaded():
    rule = load_rule("name: [+cons, -cont]->∅ / # V* (+ []) _ {V, # 0} right-to-left optional")
    vowel = load_bundle("-cons")
    left = (Mark.EDGE, Star(vowel), Maybe((Mark.BOUNDARY, load_bundle())))
    right = (OneOf(((vowel,), (Mark.EDGE,))),)
    assert rule == Rule(
        load_bundle("+cons -cont"), None, left, right, True, Direction.RIGHT_TO_LEFT
    )
    assert (rule.name, rule.left[1].bundle.name) == ("name", "V")


@pytest.mark.parametrize(
    "source",
    [
        "[-cont] → [−αvoice] / V__[αvoice]",
        "[–cont] –> [-alpha voice] / V_ [ α voice ]",
        "[- cont]-->[-αvoice]/“V”\u00a0_[alpha\tvoice] // note",
    ],
)
def test_a_rule_means_the_same_however_it_is_typed(source):
    assert load_rule(source + "\n") == load_rule("[-cont] -> [-αvoice] / V _ [αvoice]")


def test_a_segment_is_its_smallest_bundle_and_as_a_change_what_differs():
    assert load_rule("s -> 0").focus in (load_bundle("+cons +cont"), load_bundle("-voice +cont"))
    assert load_rule("t -> d").change == load_bundle("+voice")
    assert load_rule("[-voice] -> d").change == load_bundle("+voice -cont")
    assert load_rule("[+cons αvoice] -> t").change == load_bundle("-voice -cont")


def test_a_colon_may_mark_length_and_an_underscore_may_join_a_name():
    text = "features { f\na -\na: +\n}\nclass a_b = []\nrules { a: -> a / a_b _\nx: a: -> a }"
    first, second = parse_grammar(text).phonology
    assert (first.name, first.left, second.name) == (None, (load_bundle(),), "x")
    assert first.focus == second.focus == load_bundle("+f")


def test_a_class_may_list_its_segments():
    assert load_with_table("class Stop = {t, d}").classes == (load_bundle("-cont"),)


def test_an_implication_with_a_variable_stands_for_both_values():
    implies = load_with_table("implies { [αcons] => [-αvoice] }").table.implies
    sides = [(implication.condition, implication.consequence) for implication in implies]
    assert sides == [
        (load_bundle("+cons"), load_bundle("-voice")),
        (load_bundle("-cons"), load_bundle("+voice")),
    ]


def test_a_blocked_segment_is_listed_until_an_implication_repairs_it():
    voicing = "rules { [+cons] -> [+voice] }\n"
    grammar = load_with_table(voicing)
    (blocked,) = list_blocked_segments(grammar.table, grammar.phonology[0])
    assert blocked == Blocked("s", "a", load_bundle("+cons"), load_bundle("-cons"))
    assert not list_grammar_warnings(
        load_with_table(voicing + "implies { [+cons +voice] => [-cont] }")
    )


def test_a_value_that_no_context_can_give_blocks_nothing():
    assert not list_grammar_warnings(
        load_with_table("rules { [+cons] -> [αvoice] / _ [+cons +cont αvoice] }")
    )


def test_a_ranking_runs_over_lines_and_uses_schemata():
    ranking = load_with_table(
        """schema Agree(f) = *[+f][-f]
             | *[-f][+f]
           schema Keep(F) = F -> !F / # _
           constraints {
             *[+cons][]* # >>
             Faith  // in the middle
             >> Agree(voice) >> Keep([-cons]) >> Dep([])
           }
           gen { substitute, insert }"""
    ).phonology
    first, faith, agree, keep, dep = ranking.constraints
    assert (first, faith) == (
        Phonotactic((load_bundle("+cons"), Star(load_bundle()), Mark.EDGE)),
        Faith(),
    )
    assert agree.clauses()[1] == Phonotactic((load_bundle("-voice"), load_bundle("+voice")))
    assert keep.clauses() == (Edit(load_bundle("-cons"), load_bundle("-cons"), True, (Mark.EDGE,)),)
    assert dep.clauses() == (Edit(None, load_bundle()),)
    assert [schema.name for schema in ranking.schemata] == ["Dep", "Max", "Ident", "Agree", "Keep"]
    assert ranking.gen == Gen(insert=True, delete=False, substitute=True)


def test_writing_out_a_schema_of_the_prelude_adds_none():
    ranking = "constraints { Max([]) }\n"
    assert load_with_table(ranking + "schema Max(X) = X -> 0\nimport prelude") == load_with_table(
        ranking
    )


def test_settings_are_separated_by_commas_or_lines():
    grammar = load_with_table(
        "metric { data = 50\n bits = whole, }\nsearch { fixed = rules, lexicon, seed = 3 }"
    )
    assert grammar.metric == Metric(data=50, bits="whole")
    assert grammar.search == Search(seed=3, fixed=frozenset({"rules", "lexicon"}))


@pytest.mark.parametrize("setting", [field.name for field in fields(Search)])
def test_every_search_option_is_checked_in_a_file_and_in_python(setting):
    with pytest.raises(MdlError, match=f"`{setting}` cannot|unknown (part|value)"):
        load_with_table(f"search {{ {setting} = -1 }}")
    with pytest.raises(MdlError, match=f"`{setting}` cannot"):
        check_search(Search(**{setting: -1}))


@pytest.mark.parametrize(
    ("setting", "value", "hint"),
    [("cooling", 1.5, "between 0 and 1"), ("strategy", "aneal", "`anneal`"),
     ("population", 100_001, "to 100,000")],
)  # fmt: skip
def test_an_option_out_of_range_is_refused_with_its_valid_range(setting, value, hint):
    with pytest.raises(MdlError, match=hint):
        load_with_table(f"search {{ {setting} = {value} }}")
    with pytest.raises(MdlError, match=hint):
        check_search(Search(**{setting: value}))


@pytest.mark.parametrize(
    "transform",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", " \t\n\n"),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: text.replace("õ", "o\u0303", 1),
        lambda text: text.replace("õ", "o\u0303").replace("o\u0303", "õ", 1),
        str.rstrip,
    ],
)
def test_a_grammar_is_the_same_however_it_is_saved(tmp_path, transform):
    text = TABLE.replace(" a ", " õ ") + "lexicon {\nstart -> s\ns { tõ } -> end\n}\n"
    text += "rules {\n t -> d / _ õ\n}\nkeep segments õ t d\n"
    (tmp_path / "g.mdl").write_bytes(transform(text).encode())
    assert load_grammar(tmp_path / "g.mdl") == parse_grammar(transform(text)) == parse_grammar(text)


def test_a_path_starts_from_the_file_that_names_it(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub/t.csv").write_text(",delayed release\na,-\nk+,+\n")
    write_files(tmp_path / "sub", table='features from "t.csv"')
    main = write_files(
        tmp_path, main='import “sub/table.mdl”\nrules { "k+" -> [-delayed_release] }'
    )
    grammar = load_grammar(main)
    assert grammar.table.segments == ("a", "k+")
    assert {path.name for path in grammar.sources} == {"main.mdl", "table.mdl", "t.csv"}


def test_a_file_imported_twice_counts_once_and_its_importer_takes_precedence(tmp_path):
    main = write_files(
        tmp_path,
        base=TABLE + "class V = [+cont]\nmetric { data = 5, lexicon = 2 }\nkeep segments a t d",
        other='import "base.mdl"',
        main='import "other.mdl"\nclass V = [-cons]\nmetric { data = 9 }\nkeep segments a t\n'
        'import "base.mdl"',
    )
    grammar = load_grammar(main)
    assert (grammar.classes, grammar.metric) == ((load_bundle("-cons"),), Metric(lexicon=2, data=9))
    assert grammar.table.segments == ("a", "t")


def test_files_that_import_each_other_show_the_cycle(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    main = write_files(tmp_path, main='import "a.mdl"', a='import "b.mdl"', b='\nimport "a.mdl"')
    with pytest.raises(MdlError, match=r"b.mdl:2:8: .* a.mdl -> b.mdl -> a.mdl"):
        load_grammar(main.relative_to(tmp_path))


def test_import_depth_is_limited(tmp_path):
    chain = {f"m{n}": f'import "m{n + 1}.mdl"\n' * 2 for n in range(MAX_IMPORT_DEPTH)}
    write_files(tmp_path, **chain, **{f"m{MAX_IMPORT_DEPTH}": TABLE}, main='import "m0.mdl"')
    assert load_grammar(tmp_path / "m0.mdl") == load_with_table("")
    with pytest.raises(LimitError, match="deep"):
        load_grammar(tmp_path / "main.mdl")


def test_statements_of_a_module_about_removed_features_are_no_error_unless_used(tmp_path):
    module = TABLE + "class V = [-cons]\nclass S = [+cons +cont]\nclass t = [+voice]\n"
    module += "implies { [-cons] => [+voice +cont] }"
    start = 'import "module.mdl"\nkeep features voice cont\n'
    grammar = load_grammar(
        write_files(tmp_path, module=module, main=start + "rules { t -> 0 / V _ }")
    )
    (rule,) = grammar.phonology
    assert list_members(grammar.table, rule.focus) == {"t"}
    assert list_members(grammar.table, rule.left[0]) == {"a"}
    assert parse_grammar(print_grammar(grammar)) == grammar
    with pytest.raises(MdlError, match="class `S` needs `cons` and `cont`"):
        load_grammar(write_files(tmp_path, main=start.replace(" cont", "") + "rules { S -> 0 }"))


def test_the_ipa_module_composes_the_segments_that_a_grammar_uses():
    kept = parse_grammar("import features.ipa\nkeep segments t tʰ ãː\nrules { t -> tʰ / # _ V }")
    assert set(kept.table.segments) == {"t", "tʰ", "ãː"}
    full = parse_grammar("import features.ipa\nlexicon { start -> s s { kʼãːn̥ } -> end }")
    assert full.table.symbols(full.lexicon.states[0].morphemes[0]) == ["kʼ", "ãː", "n̥"]


def test_a_long_list_loads_completely_and_its_errors_have_a_line():
    words = [f"{n:016b}".replace("0", "t").replace("1", "a") for n in range(20_000)]
    text = "lexicon {{ start -> s s {{\n{}\n}} -> end }}"
    grammar = load_with_table(text.format("\n".join(words)))
    assert list(map(grammar.table.spell, grammar.lexicon.states[0].morphemes)) == words
    with pytest.raises(MdlError, match=":20009:3: `x`"):
        load_with_table(text.format("\n".join([*words, "tax"])))
