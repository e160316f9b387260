"""Paradigm tables of invented languages, through `init` and `learn`."""

import random

import mdlc
from mdlc.search.guided.paradigms.settings import SETTINGS


def learn_table(tmp_path, rows, addition="", steps=1200):
    """Return the stem of each row, the exceptions, and the rules."""
    corpus, start = tmp_path / "table.csv", tmp_path / "start.mdl"
    header = ["lexeme", *(f"cell{index}" for index in range(len(rows[0].split())))]
    lines = [header, *([f"w{index}", *row.split()] for index, row in enumerate(rows))]
    corpus.write_text("".join(",".join(line) + "\n" for line in lines), "utf-8")
    start.write_text(mdlc.init(corpus).text + addition, "utf-8")
    mdlc.learn(start, corpus, output=tmp_path / "learned.mdl", jobs=1, steps=steps)
    grammar = mdlc.load(tmp_path / "learned.mdl")
    parses = mdlc.parse(grammar, corpus).json()
    stems = list({parse["lexeme"]: parse["stem"] for parse in parses}.values())
    return stems, [parse["word"] for parse in parses if parse["exception"]], grammar.rules


def test_stems_that_appear_whole_in_no_cell_are_composed(tmp_path):
    rows = "takut takdi;milop milbi;sunak sunɡi;lemit lemti;ronep ronpi;kilak kilki"
    rows += ";nasok nasɡi;pelat pelti;tomip tombi;sirut sirdi"
    stems, exceptions, _ = learn_table(tmp_path, rows.split(";"), steps=2500)
    assert stems[:4] == ["takud", "milob", "sunaɡ", "lemit"]
    assert not exceptions


def test_a_single_column_is_segmented(tmp_path):
    stems = "tak los pal bur kel ɡon sam dil rak pot kus lum"
    nasals = {"p": "m", "b": "m", "k": "ŋ", "ɡ": "ŋ"}
    rows = [f"i{nasals.get(stem[0], 'n')}{stem}" for stem in stems.split()]
    stems, exceptions, _ = learn_table(tmp_path, rows)
    assert stems == [row[2:] for row in rows]
    assert not exceptions


def test_a_row_that_the_start_fixes_is_kept(tmp_path):
    rows = "rat rada;lop loba;mik -;sut suta;tak taɡa;nes neza;pol pola;mos mosa;lek leka"
    lexicon = "lexicon {\n  start -> stem\n  stem { miɡ<w2> } -> end\n}\n"
    stems, exceptions, _ = learn_table(tmp_path, rows.split(";"), lexicon)
    assert stems[:3] == ["rad", "lob", "miɡ"]
    assert not exceptions


def test_irregular_lexemes_of_a_large_table_are_exceptions(tmp_path):
    rng = random.Random(0)
    shapes = (["ptkmn", "aiu", "lrs", "aiu"][: rng.choice([2, 4])] for _ in range(150))
    stems = ["".join(map(rng.choice, [*shape, "dtbplmaio"])) for shape in shapes]
    assert len(stems) * 5 > SETTINGS.sample_forms
    finals = [stem[:-1] + stem[-1].translate(str.maketrans("db", "tp")) for stem in stems]
    rows = [f"{final} {s}a {s}im {s}os {s}un" for final, s in zip(finals, stems, strict=True)]
    rows[7] = rows[7].replace(stems[7] + "im", "senim")
    rows[40] = rows[40].replace(stems[40] + "os", stems[40] + "or")
    learned, exceptions, rules = learn_table(tmp_path, rows)
    assert learned == stems
    assert exceptions == ["senim", stems[40] + "or"]
    assert len(rules) == 1
