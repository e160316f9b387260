"""Tables that cover many languages: their label columns, invalid rows and clusters."""

import logging
import re
import shlex

import pytest

import mdlc
from mdlc.language.load import parse_grammar
from mdlc.model.diagnostic import MdlError

ROWS = "a,+,-,-,+ i,+,-,+,+ n,-,+,-,+ d,-,-,-,+ t,-,-,-,- nd,-,0,-,+ ai,+,-,0,+"
SMALL = "segment,syllabic,nasal,high,voice\n" + "".join(f"{row}\n" for row in ROWS.split())
LARGE = SMALL + "".join(f"{symbol},-,+,+,-\n" for symbol in "ɲŋɴʎʟɭɳʈɖ")


@pytest.fixture
def init_segments(tmp_path):
    def init_segments(words, table=None, keep=()):
        (tmp_path / "words.txt").write_text(words, encoding="utf-8")
        features = table and tmp_path / "table.csv"
        if features:
            features.write_text(table, encoding="utf-8")
        text = mdlc.init(tmp_path / "words.txt", features=features, keep=keep)
        return set(parse_grammar(str(text)).table.segments)

    return init_segments


@pytest.mark.parametrize(
    "table",
    [
        "Sound,Unicode,syllabic\nash,æ,+\nesh,ʃ,-\n",
        "Unicode,Sound,syllabic\næ,ash,+\nʃ,esh,-\n",
        "Sound,Unicode,syllabic\næ,U+00E6,+\nʃ,0283,-\n",
    ],
)
def test_the_column_of_symbols_is_found_beside_labels_or_code_points(init_segments, table):
    assert init_segments("ʃæʃ", table) == {"ʃ", "æ"}


@pytest.mark.parametrize("row", ["|,|,|,|,|", "k,-,?,-,-", "k,-,-", "k,-,-,+,-\nk,-,-,-,-"])
def test_an_invalid_row_is_an_error_only_if_it_is_used(init_segments, tmp_path, caplog, row):
    with caplog.at_level(logging.INFO, "mdlc.corpus"):
        assert init_segments("tad", f"{SMALL}{row}\n") == set("tad")
    assert "ignored invalid rows" in caplog.text
    grammar = 'features from "table.csv"\nkeep segments t a d'
    assert parse_grammar(grammar, directory=tmp_path).table.segments == ("a", "d", "t")
    with pytest.raises(MdlError, match=r"table.csv:(9|10)"):
        parse_grammar(f'{grammar} "{row[0]}"', directory=tmp_path)
    with pytest.raises(MdlError, match=r"table.csv:(9|10)"):
        init_segments(f"ta{row[0]}a", f"{SMALL}{row}\n")


@pytest.mark.parametrize(
    ("words", "table", "keep", "expected", "note"),
    [
        ("anda tai", LARGE, (), "a n d t i", "read as sequences"),
        ("anda tai", LARGE, ["nd"], "a nd t i", "`--keep ai`"),
        ("anda tai", SMALL, (), "a nd t ai", "read as one segment each"),
        ("a nd a\nt ai\n", LARGE, (), "a nd t ai", None),
    ],
)
def test_a_cluster_is_never_one_segment_silently(
    init_segments, caplog, words, table, keep, expected, note
):
    with caplog.at_level(logging.INFO, "mdlc.corpus"):
        assert init_segments(words, table, keep) == set(expected.split())
    if note:
        assert note in caplog.text
    else:
        assert not re.search("read as sequences|read as one segment each", caplog.text)


@pytest.mark.parametrize(
    ("words", "table"),
    [("käsi", None), ("ta? ta", None), ("taжa", None), ("tak", SMALL), ("taːt", SMALL)],
)
def test_following_the_keep_hint_gives_the_segment(init_segments, words, table):
    with pytest.raises(MdlError) as raised:
        init_segments(words, table)
    keep = shlex.split(re.search("`--keep (.+?)`", raised.value.diagnostic.hint)[1])
    assert set(keep) <= init_segments(words, table, keep)


@pytest.mark.parametrize("words", ["ˈtata taˈta", "táta tatá", "tàtá táta", "ta˥ta tàta"])
def test_following_the_strip_hint_gives_the_plain_words(tmp_path, words):
    grammar = parse_grammar("import features.ipa\nkeep segments t a")
    (tmp_path / "words.txt").write_text(words, encoding="utf-8")
    with pytest.raises(MdlError) as raised:
        mdlc.score(grammar, tmp_path / "words.txt")
    for kinds in set(re.findall("--strip ([a-z,]+)`", raised.value.diagnostic.hint)):
        converted = mdlc.convert(tmp_path / "words.txt", strip=kinds).json()
        assert {"".join(entry["segments"]) for entry in converted} == {"tata"}
