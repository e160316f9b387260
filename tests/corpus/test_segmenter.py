import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mdlc.corpus import segmenter as module
from mdlc.corpus.segmenter import MAX_WORD_SEGMENTS, Segmenter
from mdlc.model.diagnostic import LimitError, MdlError, Span
from tests.corpus.tables import build_table


def build_segmenter(segments):
    return Segmenter(build_table(segments))


def split_text(segments, text):
    segmenter = build_segmenter(segments)
    return " ".join(segmenter.table.symbols(segmenter.split(text)))


def list_splits(segments, text):
    """Yield every split of `text` into `segments`, leftmost-longest first."""
    if not text:
        yield []
    elif text[0] == " ":
        yield from list_splits(segments, text[1:])
    for segment in sorted(segments, key=len, reverse=True):
        if text.startswith(segment):
            yield from ([segment, *rest] for rest in list_splits(segments, text[len(segment) :]))


def test_the_longest_match_wins():
    assert split_text("t ʃ tʃ a", "tʃa") == "tʃ a"


def test_the_longest_match_backtracks():
    assert split_text("a ab bc", "abc") == "a bc"


def test_spaces_make_the_segmentation_explicit():
    assert split_text("t ʃ tʃ a", "t ʃ a") == "t ʃ a"


@pytest.mark.parametrize("in_table", ["õ", "o\u0303"])
@pytest.mark.parametrize("in_word", ["õ", "o\u0303"])
def test_composed_and_decomposed_letters_are_one_segment(in_table, in_word):
    assert split_text(f"o {in_table} n", f"n{in_word}") == f"n {in_table}"


def test_an_accent_can_be_a_segment_of_its_own():
    assert split_text("m a \u0301", "má") == "m a \u0301"


def test_backtracking_does_not_try_every_split():
    with pytest.raises(MdlError, match="`c`"):
        split_text("a aa aaa bc", "a" * 900 + "c")


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.sets(st.text("abʃ𝐚", min_size=1, max_size=3), min_size=1, max_size=9),
    st.lists(st.text("aaabbʃ𝐚 \x00", max_size=9), min_size=1, max_size=20),
)
def test_one_word_or_many_at_once_give_the_first_split_of_a_full_search(segments, words):
    segmenter = build_segmenter(" ".join(sorted(segments)))
    expected = [next(list_splits(segments, word), None) for word in words]
    for min_bulk_texts in (0, 100):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(module, "_MIN_BULK_TEXTS", min_bulk_texts)
            forms = segmenter.split_all(words)
        assert [None if f is None else segmenter.table.symbols(f) for f in forms] == expected
    assert [not segmenter.find_unknown_symbols(w) for w in words] == [
        e is not None for e in expected
    ]


def test_a_long_list_keeps_its_order():
    segmenter = build_segmenter("a aa b")
    words = [f"{n:b}".replace("0", "a").replace("1", "b") for n in range(40_000)]
    assert list(map(segmenter.table.spell, segmenter.split_all(words))) == words


def test_a_word_may_have_a_thousand_segments_and_no_more():
    segmenter = build_segmenter("a")
    longest = "a" * MAX_WORD_SEGMENTS
    assert len(segmenter.split(longest)) == MAX_WORD_SEGMENTS
    assert segmenter.split_all([longest, longest + "a", *"a" * 5000])[:2] == [
        segmenter.split(longest),
        None,
    ]
    with pytest.raises(LimitError, match="1,000 segments"):
        segmenter.split(longest + "a")


def test_an_unknown_symbol_is_underlined():
    with pytest.raises(MdlError) as raised:
        build_segmenter("t a").split("tax", Span("g.mdl", 3, 10, 3, "x { tata tax }"))
    assert raised.value.diagnostic.span.column == 12


@pytest.mark.parametrize(
    ("text", "symbols"),
    [
        ("at+z", "a t + z"),
        ("at+0+z", "a t + z"),
        ("+at+", "a t"),
        ("k+a", "k+ a"),
        ("k +a", "k + a"),
    ],
)
def test_a_plus_is_a_boundary_unless_it_is_part_of_a_segment(text, symbols):
    segmenter = build_segmenter("k k+ a t z")
    assert segmenter.table.symbols(segmenter.underlying(text)) == symbols.split()
