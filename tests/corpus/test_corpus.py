import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mdlc.corpus import listing
from mdlc.corpus.listing import ReadOptions
from mdlc.corpus.loading import build_corpus, print_corpus, read_corpus
from mdlc.model.diagnostic import LimitError, MdlError
from mdlc.model.form import segment_form
from tests.corpus.tables import build_table
from tests.evaluate.messages import list_tokens

SEGMENTS = "k t d ɡ s ʃ tʃ ʔ m r f w a aː o õ i"


@pytest.fixture
def read_words(tmp_path):
    def read_words(text, name="words.txt", segments=SEGMENTS, column=None, spaced=None):
        (tmp_path / name).write_bytes(text.encode())
        table = build_table(segments)
        corpus = read_corpus(tmp_path / name, table, ReadOptions.from_arguments(column, spaced))
        words = (".".join(table.symbols(word)) for word in corpus.words)
        return list(zip(words, corpus.counts, strict=True))

    return read_words


@pytest.fixture
def read_error(read_words):
    def read_error(*arguments, **options):
        with pytest.raises(MdlError) as raised:
            read_words(*arguments, **options)
        return raised.value.diagnostic

    return read_error


WORDS = [("k.a.t", 2), ("tʃ.õ", 1)]


@pytest.mark.parametrize(
    "text",
    [
        "kat\ntʃõ\nkat\n",
        "\ufeffkat \r\n\r\ntʃo\u0303\t\r\nkat",
        "kat kat\xa0tʃõ",
        "kat, tʃõ,kat;",
        "# a list, of 3\nkat 2\n  // more\ntʃõ\n",
        "kat\t2\ntʃõ\t1\n",
        "kat,2\ntʃõ,1\n",
        "kat 1 tʃõ kat 1",
        "k a t\ntʃ õ\nk a t\n",
        " k  a t\t2 \ntʃ õ\n",
        "k a t, tʃ õ, k a t",
        "k,a,t,2\ntʃ,õ\n",
        '"kat","2"\n"tʃõ"\n',
        "/kat/ [kat] /tʃ õ/",
        "Word\tCount\nkat\t2\ntʃõ\t1\n",
        "form\tgloss\nkat\tcat\nkat\tcat\ntʃõ\tdog\n",
    ],
)
def test_a_word_list_is_the_same_in_every_layout(read_words, text):
    assert read_words(text) == WORDS


@pytest.mark.parametrize(
    "text",
    [
        "word,count\nkat,2\ntʃõ,1\n",
        "WORD;Frequency\r\nkat;2,0\r\ntʃõ;1,00",
        "Form \t Token freq.\n kat \t 2.0\ntʃõ\t1E+00\n",
        "sep=;\nipa;count\nkat;2\n;\n\ntʃõ;1\n",
        "Word list,,\n,,\nid,Transcription,count\n1,kat,2\n2,tʃõ,1\n",
        "Collected: 2024,by me\nword,gloss\nkat,cat\nkat,form\ntʃõ,word\n",
        "My word list\nwords\nkat\nkat\ntʃõ\n",
        'word,IPA (broad),note\ncat,/kat/,"a, b\nc"\ncat,[kat],\nchon,tʃõ,"say ""x"""\n,,\n',
        "word,count\nk a t,2\ntʃ õ,1\n",
        "word,count\nkat,1\nk a t,1\n# remark\nword,count\ntʃõ,1\n",
        'word,syllable count\n"kat, kat",5\ntʃõ,5\n',
        "#,word\n1,kat\n2,kat\n3,tʃõ\n",
    ],
)
def test_a_spreadsheet_is_the_same_however_it_was_saved(read_words, text):
    assert read_words(text, "words.CSV") == WORDS


def test_a_column_can_be_chosen_in_any_case(read_words):
    assert read_words("word,Plural\nkat,kats\n", column="plural") == [("k.a.t.s", 1)]


def test_words_that_look_like_a_header_stay_words(read_words):
    assert read_words("form kat\nword\n") == [("f.o.r.m", 1), ("k.a.t", 1), ("w.o.r.d", 1)]
    assert read_words("form\t3\nkat\t2\n") == [("f.o.r.m", 3), ("k.a.t", 2)]


def test_one_segment_a_line_is_one_word_a_line(read_words):
    assert read_words("a\ni 2\n") == [("a", 1), ("i", 2)]


def test_short_words_in_running_text_are_words(read_words):
    assert read_words("a kat i") == [("a", 1), ("k.a.t", 1), ("i", 1)]


def test_spaces_or_quotes_make_the_segmentation_explicit(read_words):
    assert read_words("t ʃ a\ntʃ a\n") == [("t.ʃ.a", 1), ("tʃ.a", 1)]
    assert read_words('"t ʃ a" 2\ntʃa\n') == [("t.ʃ.a", 2), ("tʃ.a", 1)]


def test_digits_and_punctuation_of_the_table_are_segments(read_words):
    assert read_words("ma1 3\nma2\n", segments="m a 1 2") == [("m.a.1", 3), ("m.a.2", 1)]
    assert read_words("m a 1 3\nm a 2\t1\n", segments="m a 1 2") == [("m.a.1", 3), ("m.a.2", 1)]
    assert read_words("[a] a;", segments="[a] a ;") == [("[a]", 1), ("a.;", 1)]


def test_a_large_list_is_read_like_a_small_one(read_words):
    words = [f"{n:b}".replace("0", "aː ").replace("1", "tʃ ").split() for n in range(2, 12_000)]
    expected = [(".".join(word), n) for n, word in enumerate(words, 1)]
    for space in ("", " "):
        assert (
            read_words("".join(f"{space.join(w)} {n}\n" for n, w in enumerate(words, 1)))
            == expected
        )


def test_the_order_of_tokens_is_kept():
    table = build_table("a i")
    assert list(build_corpus(["a", "a", "i", "a"], table).runs) == [(0, 2), (1, 1), (0, 1)]
    assert build_corpus(["a", "a", "i"], table).runs is None


@pytest.mark.parametrize(
    "count", ["1234000", "1,234,000", "1.234.000", "1 234 000", "1'234'000", "1,234,000.00"]
)
def test_a_count_may_group_its_thousands(read_words, count):
    assert read_words(f'word,count\nkat,"{count}"\n', "w.csv") == [("k.a.t", 1_234_000)]
    assert read_words(f"kat {count.replace(' ', chr(0x202F))}\n") == [("k.a.t", 1_234_000)]


@pytest.mark.parametrize(
    ("name", "text", "line", "message"),
    [
        ("w.txt", "a\nkat 2.5", 2, "`2.5` is not a whole number"),
        ("w.txt", "a\nkat -2", 2, "`-2` is not a whole number"),
        ("w.txt", "a\nkat 0", 2, "a count of 0"),
        ("w.txt", "a\nkat 1.234", 2, "decimals or thousands"),
        ("w.txt", "a\nkat 2 3", 2, "`3` does not follow a word"),
        ("w.txt", "kat\n  3 dat", 2, "`3` does not follow a word"),
        ("w.txt", "kat 1\n3 dat", 2, "`3` does not follow a word"),
        ("w.txt", "kat " + "9" * 5000, 1, "limit"),
        ("w.txt", "a\n" + "a" * 1001, 2, "limit of 1,000 segments"),
        ("w.txt", "a\n" + "x" * 50_000, 2, "limit of 1,000 segments"),
        ("w.txt", "# nothing\n\n", 0, "no words"),
        ("w.txt", "// mine\nfeatures {\n", 0, "is a grammar"),
        ("w.txt", "import features.ipa\n", 0, "is a grammar"),
        ("w.csv", "word;count\nkat;1,234\n", 2, "decimals or thousands"),
        ("w.csv", "word,count\nkat,many\n", 2, "`many` is not a whole number"),
        ("w.csv", "word,count\nkat,1,234\n", 2, "3 cells, but the header has 2"),
        ("w.csv", "word,count\nkat,1\n,1\n", 3, "has no word"),
        ("w.csv", 'word,gloss\nkat,"cat\ndat,dog\n', 2, "has no end"),
        ("w.csv", "word\nkat\n#NAME?\n", 3, "not in the feature table"),
        ("w.csv", "lexeme,gloss\nkat,word\ndat,dog\n", 1, "no column is named"),
        ("w.csv", "word,count\nkat,2\ndat,\n", 3, "has no count"),
        ("w.csv", "word,count\n", 0, "no words"),
    ],
)
def test_an_error_is_reported_with_its_line(read_error, name, text, line, message):
    diagnostic = read_error(text, name)
    assert message in diagnostic.message
    assert diagnostic.span.line == line


def test_a_grammar_given_as_the_corpus_suggests_the_other_order(read_error):
    assert "wrong order" in read_error('features from "t.csv"\n').hint


def test_a_mistyped_column_gets_the_nearest_name(read_error):
    assert "`plural`" in read_error("word,plural\nkat,kats\n", column="plurl").hint


@pytest.mark.parametrize(
    ("word", "typed", "intended"),
    [
        ("ga", "U+0067", "`ɡ` (U+0261)"),
        ("ka:", "U+003A", "`aː` (U+0061 U+02D0)"),
        ("?a", "U+003F", "`ʔ` (U+0294)"),
        ("kа", "U+0430", "`a` (U+0061)"),
        ("ʧa", "U+02A7", "`tʃ`"),
        ("Kat", "U+004B", "`k`"),
    ],
)
def test_a_confusable_character_is_an_error_with_both_code_points(
    read_error, word, typed, intended
):
    diagnostic = read_error(f"kat 2\n\n{word} 3\n")
    assert (diagnostic.span.line, typed in diagnostic.message, intended in diagnostic.hint) == (
        3,
        True,
        True,
    )


@pytest.mark.parametrize("invisible", ["\u2060", "\u200b", "\ufeff", "\xad"])
def test_an_invisible_character_is_named_with_its_column(read_error, invisible):
    diagnostic = read_error(f"kat\ndat ka{invisible}t\n")
    assert f"U+{ord(invisible):04X}" in diagnostic.message
    assert (diagnostic.span.line, diagnostic.span.column) == (2, 7)


def test_half_an_affricate_suggests_the_whole(read_error):
    diagnostic = read_error("tsa", segments="t t͡s a")
    assert diagnostic.message.startswith("`s`")
    assert "`t͡s`" in diagnostic.hint


@pytest.mark.parametrize(
    ("word", "hint"),
    [
        ("ʷ", "no base"),
        ("\u0303", "no base"),
        ("kʷa", "has `k`, but not with this mark"),
        ("ˈkat", "--strip stress"),
        ("kat-a", "morpheme boundaries"),
        ("kà", "--strip tone"),
        ("ka⁻", "--strip tone"),
    ],
)
def test_each_kind_of_unknown_mark_has_its_hint(read_error, word, hint):
    assert hint in read_error(word).hint


def test_fifty_invalid_words_are_one_error_that_lists_each_symbol_once(read_error):
    diagnostic = read_error("kat\n" + "xat\n" * 30 + "kayxy\n" * 20)
    assert "2 symbols" in diagnostic.message
    x, y = diagnostic.hint.split("\n")
    assert x.startswith("`x` (U+0078) in 50 words, first on line 2")
    assert y.startswith("`y` (U+0079) in 20 words, first on line 32")


def test_a_few_unspaced_tokens_in_a_spaced_file_are_errors_by_line(read_error):
    diagnostic = read_error("k a t s\nd o ɡs\nk i t\nm st\n")
    assert (
        "on line 2: the other words have a space between segments: write `ɡ s`" in diagnostic.hint
    )
    assert "on line 4" in diagnostic.hint


def test_too_many_words_or_tokens_are_refused(read_words, monkeypatch):
    with pytest.raises(LimitError, match="add up"):
        read_words("kat 600000000000\ndat 600000000000\n")
    monkeypatch.setattr(listing, "MAX_ENTRIES", 3)
    for text in ("kat " * 9, "k a t\n" * 9, "kat 1\n" * 9, "word,count\n" + "kat,1\n" * 9):
        with pytest.raises(LimitError, match="3 words"):
            read_words(text)


def test_words_from_python_are_checked_like_those_of_a_file():
    table = build_table(SEGMENTS)
    assert build_corpus({"kat": 2, "k a t": 3}, table).counts == (5,)
    for words in (["gat"], "kat", [], [""], [None], {"kat": 0}, {"kat": 1.5}):
        with pytest.raises(MdlError):
            build_corpus(words, table)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.data())
def test_a_printed_corpus_reads_back_as_the_same_tokens(tmp_path_factory, data):
    symbols = ["t", "ʃ", "tʃ", "a", "aa", "#", "1", "12", "=1", "[red]", "<b>", "\\x", ",", "/"]
    segments = data.draw(st.lists(st.sampled_from(symbols), min_size=1, unique=True))
    table = build_table(" ".join(segments))
    words = st.text([segment_form(row) for row in range(len(segments))], min_size=1, max_size=4)
    tokens = data.draw(st.lists(words, min_size=1, max_size=6))
    path = tmp_path_factory.getbasetemp() / "printed.txt"
    path.write_bytes(print_corpus(tokens, table).encode())
    assert list_tokens(read_corpus(path, table)) == tokens
