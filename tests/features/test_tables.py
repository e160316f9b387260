import pytest

from mdlc.features.table_files import read_table
from mdlc.features.tables import MAX_FEATURES
from mdlc.model.diagnostic import LimitError, MdlError
from mdlc.model.table import Table

CLEAN = "segment,syllabic,delayed release,voice\na,+,0,+\nt,-,-,-\nd͡ʒ,-,+,+\n"
TABLE = Table(("syllabic", "delayed_release", "voice"), ("a", "t", "d͡ʒ"), ("+0+", "---", "-++"))
TRANSPOSED = "feature,a,t,d͡ʒ\nsyllabic,+,-,-\ndelayed release,0,-,+\nvoice,+,-,+\n"


@pytest.fixture
def parse_table(tmp_path):
    def parse_table(text):
        (tmp_path / "table.csv").write_bytes(text.encode())
        return read_table(tmp_path / "table.csv")

    return parse_table


FILE_VARIANTS = {
    "clean": CLEAN,
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "no final newline": CLEAN.rstrip(),
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "bars": CLEAN.replace(",", "|"),
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "padded cells": CLEAN.replace(",", " , ").replace("\n", "\xa0\n"),
    "quoted": "".join('"' + row.replace(",", '","') + '"\n' for row in CLEAN.splitlines()),
    "minus sign": CLEAN.replace("-", "−"),
    "en dash": CLEAN.replace("-", "–"),
    "empty corner": CLEAN.removeprefix("segment"),
    "no corner": CLEAN.removeprefix("segment,"),
    "title": "Features of Foo, after Bar,,,\n,,,\n" + CLEAN,
    "wide title": "Foo,2024,draft,v2\n" + CLEAN,
    "grouped header": ",major class,manner,\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n"),
    "empty columns": "".join(f",{row},,\n" for row in CLEAN.splitlines()),
    "subheadings": CLEAN.replace("\nt", "\nConsonants,,,\nt") + "# checked, twice\n",
    "room for notes": CLEAN.replace("voice", "voice,Notes"),
    "header again": CLEAN + CLEAN,
    "header on two lines": CLEAN.replace("delayed release", '"delayed\nrelease"'),
    "row numbers": "".join(f"{n - 1 if n else ''},{r}\n" for n, r in enumerate(CLEAN.splitlines())),
    "segments as columns": TRANSPOSED,
    "segments as columns, under a title": "Table 1\n" + TRANSPOSED.replace("feature", ""),
    "segments as columns, with notes": TRANSPOSED.replace("voice", "# Larynx,,,\nvoice")
    + "Notes,,,\nAfter Bar (2009),,,\n",
    "segments as columns, between empty ones": "".join(f",{r},\n" for r in TRANSPOSED.splitlines()),
    "segments as columns, beside remarks": TRANSPOSED.replace("d͡ʒ", "d͡ʒ,Notes").replace(
        "0,-,+", "0,-,+,after Bar"
    ),
    "symbols last": "syllabic,delayed release,voice,IPA\n+,0,+,a\n-,-,-,t\n-,+,+,d͡ʒ\n",
    "marginal segments": "segment,Marginal,syllabic,delayed release,voice\n"
    "a,FALSE,+,0,+\nt,FALSE,-,-,-\nd͡ʒ,TRUE,-,+,+\n",
}


@pytest.mark.parametrize("kind", FILE_VARIANTS)
def test_a_table_is_the_same_however_it_was_saved(parse_table, kind):
    assert parse_table(FILE_VARIANTS[kind]) == TABLE


def test_symbols_are_trimmed_and_may_hold_syntax(parse_table):
    assert parse_table(",high\nɣ̠ ,+\nk+,-\n#,0\n").segments == ("ɣ̠", "k+", "#")


def test_symbols_are_stored_in_one_normal_form(parse_table):
    assert parse_table(",nasal\no\u0303,+\n").segments == ("õ",)


def test_a_table_of_inventories_gives_each_segment_once_with_contours_unspecified(parse_table):
    table = parse_table(
        "InventoryID,LanguageName,Phoneme,Allophones,Marginal,SegmentClass,tone,syllabic,nasal\n"
        "1,Foo,a,a ə,FALSE,vowel,0,+,-\n"
        '1,Foo,mb,NA,NA,consonant,0,"-,-","+,-"\n'
        "2,Bar,a,a,NA,vowel,0,+,-\n"
    )
    assert table == Table(("tone", "syllabic", "nasal"), ("a", "mb"), ("0+-", "0-0"))


INVALID_TABLES = [
    (CLEAN + "t,-,-,+\n", 5, r"`t` is given twice, on line 3 and line 5.*`voice`"),
    (",f\nõ,+\no\u0303,-\n", 3, "given twice"),
    (CLEAN + "k\u2060,-,-,-\n", 5, r":5:2: invisible character U\+2060 \(WORD JOINER\)"),
    (CLEAN + "k,-,-\u200b,-\n", 5, r"U\+200B"),
    (CLEAN + "k,-,,-\n", 5, "`k` has no value for `delayed_release`"),
    (CLEAN + "k,-,±,-\n", 5, "`k` has `±` for `delayed_release`"),
    (CLEAN + "k,-,-\n", 5, "no value for `voice`"),
    (CLEAN + "k\n", 5, "no value for `syllabic`"),
    (CLEAN + "k,-,-,-,+\n", 5, "no feature name"),
    (CLEAN + ",-,-,-\n", 5, "no segment"),
    (CLEAN + "k p,-,-,-\n", 5, "holds a space"),
    (CLEAN.replace("\nt", '\n"t'), 3, "quotation mark"),
    (CLEAN.replace("voice", "syllabic"), 1, "`syllabic` is listed twice"),
    (CLEAN.split("\n", 1)[1], 1, "no header"),
    (",syllabic,voice\na,1,1\nt,0,0\n", 0, "not a feature table"),
    (",syllabic,voice,nasal\na,+,yes,-\nt,-,no,-\n", 2, "`a` has `yes` for `voice`"),
    (",syllabic,voice,nasal\na,+,,-\nt,-,,-\n", 1, "`voice` has no values"),
    (CLEAN.replace("voice", "voice,nasal"), 1, "`nasal` has no values"),
    (",nasal,voice\na,,+\nt,,-\n", 1, "`nasal` has no values"),
    (",syllabic,voice\na,+,#NAME?\nt,-,#NAME?\n", 2, "`#NAME"),
    (TRANSPOSED + "nasal,,,\n", 5, "`nasal` has no values"),
    (TRANSPOSED + "back\n", 5, "`back` has no values"),
    (TRANSPOSED.replace("voice", "spread glottis\nvoice"), 4, "(?s)`spread glottis` has no.*`#`"),
    (CLEAN + "t͡ʃʷʰ,,,\n", 5, "no value for `syllabic`"),
    ("segment,nasal,voice\nm,1,+\nt,0,-\n", 2, "`m` has `1` for `nasal`"),
    (",nasal,voice\nm,yes,+\nt,no,-\n", 2, "`m` has `yes` for `nasal`"),
    ("kat\ndog\n", 0, "not a feature table"),
    ("", 0, "not a feature table"),
]


@pytest.mark.parametrize(("text", "line", "message"), INVALID_TABLES)
def test_an_error_is_reported_with_its_line(parse_table, text, line, message):
    with pytest.raises(MdlError, match=message) as raised:
        parse_table(text)
    assert raised.value.diagnostic.span.line == line


def test_too_many_features_are_refused(parse_table):
    names = [f"feature{n}" for n in range(MAX_FEATURES + 1)]
    with pytest.raises(LimitError):
        parse_table(",".join(["", *names]) + "\na" + ",+" * len(names))
