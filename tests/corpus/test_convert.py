import csv

import pytest
from python_calamine import CalamineWorkbook

import mdlc

PROFILE = "Grapheme\tIPA\n" + "".join(
    f"{row}\n".replace("=", "\t")
    for row in (
        "a=a",
        "ä=æ",
        "s=s",
        "sch=ʃ",
        "ch=x",
        "x=k s",
        "h=NULL",
        "^h=h",
        "d=d",
        "d$=t",
        ":=ː",
        "q=",
    )
)


def test_a_profile_applies_by_longest_match(convert_text, write_file):
    profile = write_file("profile.tsv", PROFILE)
    words = convert_text("Schach ha\u0308xa dahd sa:", profile=profile, lowercase=True)
    assert words == ["ʃ a x", "h æ k s a", "d a t", "s aː"]


def test_a_letter_with_no_value_is_an_error_or_drops_its_word(convert_text, write_file):
    profile = write_file("profile.tsv", PROFILE)
    with pytest.raises(
        mdlc.MdlError, match=r"(?s)`å` in 1 word, first on line 2.*`q`.*--lowercase"
    ):
        convert_text("sa\nså\nqa\nSa\n", profile=profile)
    assert convert_text("sa\nså\nqa\n", profile=profile, skip_unknown=True) == ["s a"]
    with pytest.raises(mdlc.MdlError, match="two values"):
        convert_text("sa", profile=write_file("profile.tsv", PROFILE + "a\tɑ\n"))


def test_a_drafted_profile_converts_its_corpus_and_is_never_replaced(convert_text, write_file):
    corpus = write_file("corpus.txt", "Čaša niño\n")
    profile = corpus.with_name("profile.tsv")
    draft = mdlc.draft_profile(corpus, output=profile, lowercase=True)
    assert draft.json()[0] == {
        "grapheme": "a", "ipa": "a", "frequency": 2, "example": "čaša", "note": ""
    }  # fmt: skip
    assert convert_text("Čaša niño", profile=profile, lowercase=True) == ["tʃ a ʃ a", "n i ɲ o"]
    with pytest.raises(mdlc.MdlError, match="already exists"):
        mdlc.draft_profile(corpus, output=profile)


def test_turkish_capitals_are_lowercased_by_the_turkish_rule(convert_text, write_file):
    profile = write_file("profile.tsv", "Grapheme\tIPA\nı\tɯ\ni\ti\nl\tl\n")
    assert convert_text("Ilı İl", profile=profile, lowercase=True) == ["ɯ l ɯ", "i l"]


@pytest.mark.parametrize(
    ("kinds", "text", "expected"),
    [
        ("stress", "ˈpaˌta paˈta", None),
        ("stress", "páta patá", None),
        ("stress", "ˈpáta", "p á t a"),
        ("tone", "pàtá pa˥ta˧˩ pa⁵⁵ta²¹ pa1ta3", None),
        ("length", "paːtaˑ pa:ta", None),
        ("diacritics", "pʰãt̪a pʷaⁿta", None),
        ("diacritics", "ç̃aːt͡ʃʰ", "ç aː t͡ʃ"),
    ],
)
def test_strip_removes_only_the_marks_that_it_names(convert_text, kinds, text, expected):
    merged = f"p a t a*{len(text.split())}"
    assert convert_text(text, strip=kinds) == [expected or merged]


def test_strip_tone_does_not_turn_a_spelling_into_another_consonant(convert_text):
    with pytest.raises(mdlc.MdlError, match="`č`"):
        convert_text("čà", strip="tone")


@pytest.mark.parametrize("suffix", [".txt", ".csv", ".tsv", ".xlsx"])
@pytest.mark.parametrize(
    "text",
    [
        "ˈkaɪ.tʃa\nat.ʃa\n",
        "ma 1\npa 2\npa 2\n",
        'gloss,-a,=2,du\n=1,"ta, da",ka,\ngap,,,\n"a, ""b""",,pa,\n',
        "lexeme,cell,form,count\n@a,+b,ta,2\n'=1,-a,da,1\ngap,+b,-,1\n",
    ],
)
def test_the_output_reads_back_as_the_same_corpus(write_file, tmp_path, text, suffix):
    output = tmp_path / f"output{suffix}"
    converted = mdlc.convert(write_file("input.txt", text), output=output)
    reread = mdlc.convert(output)
    assert (reread.json(), reread.rows) == (converted.json(), converted.rows)


def test_a_spreadsheet_keeps_formulas_as_text(write_file, tmp_path):
    corpus = write_file("input.csv", "gloss,-a\n=1,ta\n")
    mdlc.convert(corpus, output=tmp_path / "output.xlsx")
    sheet = CalamineWorkbook.from_path(tmp_path / "output.xlsx").get_sheet_by_index(
        0, load_merged_cells=False
    )
    assert sheet.to_python() == [["lexeme", "-a"], ["=1", "t a"]]
    mdlc.convert(corpus, output=tmp_path / "output.csv")
    rows = csv.reader((tmp_path / "output.csv").read_text("utf-8-sig").splitlines())
    assert list(rows) == [["lexeme", "'-a"], ["'=1", "t a"]]


def test_words_turns_paradigms_into_a_list(convert_text):
    assert convert_text("gloss,sg,pl\nsheep,ʃip,ʃip\n", words=True) == ["ʃ i p*2"]


def test_the_input_is_never_replaced(write_file):
    corpus = write_file("words.txt", "ta\n")
    with pytest.raises(mdlc.MdlError, match="will not be replaced"):
        mdlc.convert(corpus, output=corpus)
