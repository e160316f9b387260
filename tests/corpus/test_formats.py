"""Each file format is read correctly, or rejected with a hint whose option reads it."""

import json
import re
import shlex

import pytest
import xlsxwriter

import mdlc
from mdlc.cli.app import run

PANE = ["p a n e", "p a n i"]
PARADIGM = ["bread/sg: p a n e", "bread/pl: p a n i"]
LIFT = '<?xml version="1.0" encoding="UTF-8"?>\n<lift version="0.13">\n{}\n</lift>'


def format_entry(forms, extra="", attributes=""):
    units = "".join(f'<form lang="{k}"><text>{v}</text></form>' for k, v in forms.items())
    return f"<entry {attributes}><lexical-unit>{units}</lexical-unit>{extra}</entry>"


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("wikipron.tsv", "a\ta\ncena\tt͡ʃ e n a\n", ["a", "t͡ʃ e n a"]),
        ("wikipron", "form\tf ɔː m\nword\tw ɜː d\n", ["f ɔː m", "w ɜː d"]),
        ("wikipron.txt", "ice age\taɪ s eɪ dʒ\n", ["aɪ s eɪ dʒ"]),
        ("slashes.txt", "Pane\t/pane/, /pani/\n", PANE),
        ("slashes.txt", "Pane /pane/\nPani [pani]\n", PANE),
        ("slashes.csv", "Pane,[pane]\nPani,[pani]\n", PANE),
        ("list.csv", "pane\npani\n", PANE),
        ("list.csv", "lemma\npane\npani\n", PANE),
        ("list.txt", "word\npane\npani\n", PANE),
        ("list.txt", "ipa\npane\n", ["i p a", "p a n e"]),
        ("list.csv", "word,Pronunciation (Rome)\nx,pane\ny,pani\n", PANE),
        ("wikipron.tsv", "есть\tj e s⁽ʲ⁾ tʲ\n", ["j e sʲ tʲ"]),
        ("paralex.csv", "lexeme,cell,orth_form\nbread,sg,pane\nbread,pl,pani\n", PARADIGM),
        ("list.csv", "pane,7\npani,1\n", ["p a n e*7", "p a n i"]),
        ("list.txt", "     30 pane\n      2 pani\n", ["p a n e*30", "p a n i*2"]),
        ("list.tsv", "30\tp a n e\n2\tp a n i\n", ["p a n e*30", "p a n i*2"]),
        ("list.txt", "pane 2\npane 70\n", ["p a n e*72"]),
        ("list.txt", "pa.ne\nat.ʃa‿i\n", ["p a n e", "a t ʃ a i"]),
        ("list.txt", "p a . n e\nl e ‿ z aɪ\n", ["p a n e", "l e z aɪ"]),
        ("list.txt", "word,gloss\npane,bread\npani,loaves\n", PANE),
        ("list.txt", "word,phonemes\nPane,pane\nPani,pani\n", PANE),
        ("list.csv", "word,segments,tokens\npane,4,9\npani,4,1\n", ["p a n e*9", "p a n i"]),
        ("list.csv", "word,n\npane,9\npani,1\ntotal,10\n", ["p a n e*9", "p a n i"]),
        ("list.csv", 'gloss,ipa\nbread,pane\n",pani\n', PANE),
        ("list.tsv", 'gloss\tpos\tipa\nbread\tN\tpane\n"\t"\tpani\n', PANE),
        ("forms.csv", "ID,Form,Segments\n1,x,p a n + e\n2,y,p a nn/n _ i\n", PANE),
        ("forms.csv", "ID,Form,Segments\n1,pane,\n2,pani,\n", PANE),
        ("lingpy.tsv", "# Wordlist\nID\tDOCULECT\tIPA\tTOKENS\n#\n1\tIt\tx\tp a n e\n", PANE[:1]),
        (
            "ita",
            "bread\tpane\tN;SG\n\nform\tform\tN;PL\n",
            ["bread/N;SG: p a n e", "form/N;PL: f o r m"],
        ),
        (
            "paralex.csv",
            "lexeme,cell,orth_form,phon_form,frequency\nbread,sg,x,p a n e,0\n"
            "bread,du,#DEF#,#DEF#,\nbread,pl,y,p a n i,4\n",
            PARADIGM,
        ),
        ("long.txt", 'form\tcell\tlexeme\npane\tsg\tbread\npani\tpl\t"\n', PARADIGM),
        ("wide.txt", "meaning,sg,du,pl\nbread,pane,–,pani\n", PARADIGM),
        ("wide.csv", "Nouns\n\nid;Lemma;sg;pl;Notes\n1;bread;/pane/;p a n i;rare\n", PARADIGM),
        (
            "wide.csv",
            "gloss,sg\nbank,ta ~ da\nbank,ka\n",
            ["bank/sg: t a", "bank/sg: d a", "bank 2/sg: k a"],
        ),
        (
            "words.lift",
            LIFT.format(
                format_entry({"it": "Pane", "it-fonipa": "pa<span>ne</span>"})
                + format_entry({"it-fonipa": "i"}, '<trait name="morph-type" value="suffix"/>')
                + format_entry({"it-fonipa": "old"}, attributes='dateDeleted="2020-01-01"')
                + format_entry(
                    {"it-fonipa": "pani"}, "<sense><gloss><text>x</text></gloss></sense>"
                )
            ),
            PANE,
        ),
    ],
)
def test_a_format_is_read_with_no_option(convert_text, name, text, expected):
    assert convert_text(text, name) == expected


@pytest.mark.parametrize(
    ("name", "text", "line", "expected"),
    [
        ("glosses.txt", "pane\tbread\npani\tloaves\n", 1, PANE),
        ("glosses.csv", "pane,bread\npani,loaves\n", 1, PANE),
        ("glosses.txt", "1\tpane\tbread\n2\tpani\tloaves\n", 1, PANE),
        ("glosses.txt", "pane\tbread\tN\n\npani\tword\tN\n", 1, PANE),
        ("glosses.txt", "p a n e\tp a n\np a n i\tp a n\n", 1, PANE),
        ("header.csv", "italian,gloss\npane,bread\npani,loaves\n", 1, PANE),
        ("header.csv", "ipa,IPA\npane,x\npani,y\n", 1, PANE),
        ("numbered.txt", "1 pane\n2 pani\n3 pane\n", 1, ["p a n e*2", "p a n i"]),
        ("lexicon.txt", "Pane p a n e\nPani  p a n i\n", 1, PANE),
        ("header.csv", "word,Roman IPA\nx,pane\ny,pani\n", 1, PANE),
        ("header.csv", "word,roman\nx,/pane/\ny,/pani/\n", 1, PANE),
        ("header.csv", "lexeme,cell,italian\nbread,sg,pane\nbread,pl,pani\n", 1, PANE),
        ("cluster.txt", "m a ⁵⁵ st a\n", 1, ["m a⁵⁵ s t a"]),
        ("mixed.txt", "pane\np a ni\n", 2, PANE),
        ("mixed.csv", "word\npane\np a ni\n", 3, PANE),
        ("cluster.txt", "p a n e\np a st a\n", 2, ["p a n e", "p a s t a"]),
        ("tones.txt", "m a 55\nm a 214\np a 35\n", 2, ["m a*2", "p a"]),
        ("tones.txt", "m a 55 p a 21\n", 1, ["m a p a"]),
        ("tones.txt", "ni 35 pa 214\n", 1, ["n i", "p a"]),
        (
            "tones.txt",
            "a 35\ni 55\ne 21\npa 35\npi 55\npe 21\nna 35\n",
            1,
            ["a", "i", "e", "p a", "p i", "p e", "n a"],
        ),
        ("clusters.txt", "mp a\nnt a\npane\n", 1, ["mp a", "nt a", "p a n e"]),
        ("gap.csv", "word,ipa\na,pane\nb,\nc,pani\n", 3, PANE),
        ("pooled.csv", "Doculect,ipa\nOld Tuscan,pane\nB,pan\nOld Tuscan,pani\n", 3, PANE),
        ("phrase", "go\tva\tV;PRS\ngo\tsono andato\tV;PST\n", 2, ["v a"]),
        ("two.lift", LIFT.format(format_entry({"it": "pane", "en": "bread"})), 3, PANE[:1]),
    ],
)
def test_the_first_option_in_a_hint_gives_the_expected_words(
    write_file, capsys, name, text, line, expected
):
    path = write_file(name, text)
    with pytest.raises(mdlc.MdlError) as raised:
        mdlc.convert(path)
    assert raised.value.diagnostic.span.line == line
    options = re.search(r"`(?:mdlc convert FILE )?(--.*?)(?: -o OUT)?`", str(raised.value))[1]
    assert run(["convert", str(path), "--json", *shlex.split(options)]) == 0
    words = json.loads(capsys.readouterr().out)
    assert [
        " ".join(word["segments"]) + (f"*{word['count']}" if word["count"] > 1 else "")
        for word in words
    ] == expected


@pytest.mark.parametrize(
    ("name", "text", "line", "message"),
    [
        ("w.tsv", 'ipa\tgloss\npane\t"bread\npani\tloaves"\n', 2, "has no end"),
        ("w.csv", "gloss,sg,sg\nbread,pane,pani\n", 1, "repeats the name"),
        ("w.csv", "gloss,sg,\nbread,pane,pani\n", 1, "has forms but no name"),
        ("w.csv", "gloss,sg,pl\n,pane,pani\n", 2, "no label"),
        ("w.lift", LIFT.format("<entry>"), 4, "not well-formed"),
        ("w.lift", "<!DOCTYPE lift>\n<lift/>", 1, "DOCTYPE"),
        ("w.xlsx", "pane\n", 0, "as a workbook"),
    ],
)
def test_a_malformed_file_is_rejected_at_its_line(convert_text, name, text, line, message):
    with pytest.raises(mdlc.MdlError, match=message) as raised:
        convert_text(text, name)
    assert raised.value.diagnostic.span.line == line


def test_repeated_columns_are_all_read(convert_text):
    assert convert_text("sg,du,pl\npane,,pani\n", "w.csv", column=["sg", "du", "pl"]) == PANE
    assert convert_text("pane\tx\tpani\n", column=[1, 3]) == PANE
    table = "gloss,sg,du,pl\nbread,pane,x,pani\n"
    assert convert_text(table, "w.csv", column=["sg", "pl"]) == PARADIGM
    assert convert_text("sg,pl,gloss\npane,pani,bread\n", "w.csv", column=[1, 2]) == PARADIGM
    assert convert_text(table, "w.csv", column="pl") == PANE[1:]


def test_a_long_token_at_the_end_of_a_long_spaced_list_is_reported(convert_text):
    with pytest.raises(mdlc.MdlError, match=r"(?s):20001:.*--spaced"):
        convert_text("p a n e\n" * 20_000 + "pani pan\n")


def test_no_spaced_reads_single_segments_as_words(convert_text):
    assert convert_text("e a pane\n", spaced=False) == ["e", "a", "p a n e"]


def test_where_unites_values_of_one_column_and_intersects_columns(convert_text):
    table = "language,pos,ipa\nA,n,pane\nB,n,pani\nB,v,va\nC,n,pan\n"
    assert convert_text(table, "w.csv", where=["language=A", "language=B", "pos=n"]) == PANE
    with pytest.raises(mdlc.MdlError, match="no row has `D`"):
        convert_text(table, "w.csv", where={"language": "D"})


def test_a_workbook_gives_the_one_sheet_that_holds_words(tmp_path):
    def write_workbook(sheets):
        with xlsxwriter.Workbook(tmp_path / "w.xlsx") as workbook:
            for name, rows in sheets.items():
                sheet = workbook.add_worksheet(name)
                for index, row in enumerate(rows, 2):
                    sheet.write_row(index, 1, row)
        return tmp_path / "w.xlsx"

    nouns = [["ipa", "count", "note"], ["pane", 3.0, 'a "b"\nc'], ["pani", 1, 0.5]]
    path = write_workbook({"About": [["Collected in 2020"]], "Nouns": nouns})
    assert [word.token_count for word in mdlc.convert(path)] == [3, 1]
    path = write_workbook({"Nouns": nouns, "Verbs": [["ipa"], ["va"], ["v@"]]})
    with pytest.raises(mdlc.MdlError, match="--where sheet=Nouns"):
        mdlc.convert(path)
    with pytest.raises(mdlc.MdlError, match=r"w\.xlsx:5"):
        mdlc.convert(path, where="sheet=Verbs")


def test_every_command_says_in_one_line_what_it_read(write_file, capsys):
    path = write_file("w.csv", "Title\ngloss,ipa,count\nbread,pa.ne,3\nloaves,pani,1\n")
    assert run(["init", str(path)]) == 0
    assert capsys.readouterr().err == (
        f"note: read {path} as a table, column `ipa`, counts in column `count`: 2 words, 4 tokens; "
        "ignored column `gloss`, 1 line above the header, syllable dots\n"
    )


@pytest.mark.parametrize(
    ("transcription", "expected"),
    [
        ("n i ²¹⁴⁻³⁵ x a ²¹⁴", "n i³⁵ x a²¹⁴"),
        ("² a n d ɛ n", "a² n d ɛ n"),
        ("¹ s t aː d", "s t aː¹ d"),
        ("k r̂ ʋ", "k r̂ ʋ"),
    ],
    ids=["sandhi", "accent before a vowel", "accent before an onset", "tone on a liquid"],
)
def test_wikipron_tone_notations_are_read(convert_text, write_file, transcription, expected):
    text = f"word\t{transcription}\nother\tk a\n"
    assert convert_text(text, "list.tsv") == [expected, "k a"]
    path = write_file("list.tsv", text)
    assert not mdlc.check(mdlc.loads(str(mdlc.init(path))), path).errors
