"""For any file content, a reader returns a result or raises `MdlError`."""

from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from mdlc.corpus.loading import read_corpus
from mdlc.features.table_files import read_table
from mdlc.language.load import parse_grammar
from mdlc.language.starter import build_starting_grammar
from mdlc.model.diagnostic import MdlError
from tests.corpus.tables import build_table

FRAGMENTS = [
    *"\n\n\n,,,;\t\t  \"'|#/[]+-0123.:?ʷːˈ\r\x0b\x1c\x85\xa0\u2028\u200b\u0303\u0361\ufeff²",
    *("a", "a", "t", "t", "ʃ", "tʃ", "g", "õ", "word", "count", "ipa", "//", "-,+", "1,000", "\\"),
]
TEXT = st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join)
SEGMENTS = st.sets(st.sampled_from(["ʃ", "tʃ", "õ", "1", "²", ",", '"', "#", "]", "ː"]))


@st.composite
def draw_damaged_file(draw, *samples):
    text = draw(st.sampled_from(["", *samples]))
    for _ in range(draw(st.integers(1, 3))):
        index = draw(st.integers(0, len(text)))
        text = (
            text[:index]
            + draw(TEXT if not text else st.sampled_from(FRAGMENTS))
            + text[index + draw(st.integers(0, 2)) :]
        )
    return text


CORPORA = draw_damaged_file(
    "ta 2\nat\n",
    "t a\na t a 3\n",
    "word,count\nta,2\nat,1\n",
    'ipa\n"t a"\n/ta/\n',
    "gloss,sg,pl\nx,ta,at\ny,-,t a\n",
    "ta\tt a\nat\ta t\n",
    "x\tta\tN;SG\nx\tat\tN;PL\n",
    "3 ta\n1 at\n",
    "lexeme,cell,segments,n\nx,sg,t + a,2\n",
)
NAMES = st.sampled_from(["fuzzed.txt", "fuzzed.csv"])


def save_file(tmp_path_factory, name, text):
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes(text.encode())
    return path


@settings(derandomize=True, deadline=None, max_examples=500)
@given(draw_damaged_file(",voice,nasal\na,+,-\nt,-,0\n", "x;a;t\nvoice;+;-\nnasal;-;-\n"))
def test_a_damaged_table_is_read_completely_or_rejected(tmp_path_factory, text):
    with suppress(MdlError):
        table = read_table(save_file(tmp_path_factory, "fuzzed.csv", text))
        assert all(table.segments) and all(table.features)
        assert {len(row) for row in table.rows} == {len(table.features)}


@settings(derandomize=True, deadline=None, max_examples=1000)
@given(CORPORA, NAMES, SEGMENTS)
def test_a_damaged_corpus_is_read_or_refused(tmp_path_factory, text, name, extra_segments):
    table = build_table(" ".join(["a", "t", *sorted(extra_segments)]))
    with suppress(MdlError):
        path = save_file(tmp_path_factory, name, text)
        corpus = read_corpus(path, table)
        assert corpus.words and all(corpus.words) and min(corpus.counts) > 0


@settings(derandomize=True, deadline=None, max_examples=60)
@given(CORPORA, NAMES)
def test_a_starting_grammar_loads_and_reads_its_own_corpus(tmp_path_factory, text, name):
    path = save_file(tmp_path_factory, name, text)
    try:
        grammar = build_starting_grammar(path)
    except MdlError:
        return
    assert read_corpus(path, parse_grammar(grammar).table).words
