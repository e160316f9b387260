"""The real message whose length a score gives: a grammar and a corpus to a file, and back."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from operator import mul
from typing import NamedTuple

import numpy as np

from mdlc.corpus.loading import build_counted_corpus
from mdlc.corpus.segmenter import MAX_WORD_SEGMENTS
from mdlc.encoding.arithmetic import EMPTY_STRING
from mdlc.encoding.codes import get_code, get_message_decoder
from mdlc.encoding.container import Container, Strings, read_container, write_container
from mdlc.encoding.errors import DamageError
from mdlc.encoding.labels import decode_labels, encode_labels
from mdlc.encoding.protocol import CorpusSize, DataStrings, MessageDecoder, TokenRun
from mdlc.encoding.syllables import decode_syllables, encode_syllables, remove_coded_syllables
from mdlc.encoding.tags import decode_tags, encode_tags
from mdlc.evaluate.analyse import analyse, build_grammar_choices
from mdlc.evaluate.message_data import GrammarTree, list_word_branches, renumber_analyses
from mdlc.evaluate.paradigm_message import decode_table, encode_table
from mdlc.evaluate.paradigms import analyse_table
from mdlc.evaluate.score import score_analyses
from mdlc.language.load import parse_grammar
from mdlc.language.printing.printer import print_grammar
from mdlc.language.syntax.parser import parse_source
from mdlc.model.constraint import Ranking
from mdlc.model.corpus import Corpus
from mdlc.model.diagnostic import LimitError, MdlError, Span
from mdlc.model.grammar import Grammar
from mdlc.model.lexicon import Hmm, Tags, WordList
from mdlc.model.score import Score

MAX_TOKENS = 10_000_000
MAX_SEGMENTS = 100_000_000
"""In all tokens together. A token may cost no bits, so a file's size bounds neither."""


class Lengths(NamedTuple):
    lexicon: int
    phonology: int
    data: int


@dataclass(frozen=True)
class Message:
    data: bytes
    """The whole file."""
    lengths: Lengths
    """In bits; the lexicon includes its tags, and the phonology its syllables."""


class UnderivableError(MdlError):
    """A word with no derivation has no code."""

    def __init__(self, score: Score) -> None:
        self.score, self.words = score, score.underivable
        more = f" and {len(self.words) - 5:,} more" * (len(self.words) > 5)
        super().__init__(
            f"the grammar cannot derive {', '.join(f'`{w}`' for w in self.words[:5])}{more}",
            hint="`mdlc score` lists such words, with the nearest forms that it can derive",
        )


def encode(grammar: Grammar, corpus: Corpus) -> Message:
    if grammar.metric.suffixes == "free":
        raise MdlError(
            "`suffixes = free` leaves suffixes out of the message, so it could not be decoded",
            hint="set `suffixes = charged` in `metric`",
        )
    _check_corpus_size(corpus)
    if corpus.paradigms is not None:
        return _encode_paradigms(grammar, corpus)
    analyses = analyse(grammar, corpus)
    if np.isinf(analyses.data):
        raise UnderivableError(score_analyses(grammar, corpus, analyses))
    code, header = get_code(grammar.metric), _extract_header(grammar)
    strings = Strings(
        code.encode_lexicon(grammar.lexicon, grammar.table),
        code.encode_phonology(grammar.phonology, grammar.table),
        EMPTY_STRING,
        tags=encode_tags(grammar.lexicon, grammar.rules),
        labels=encode_labels(grammar),
        syllables=encode_syllables(code, grammar),
    )
    state_count = len(grammar.lexicon.states) if isinstance(grammar.lexicon, Hmm) else 0
    if code.is_adaptive:
        # The data must number the options in the order in which a decoder lists them.
        grammar = _decode_grammar(code, header, state_count, strings)
        analyses = renumber_analyses(analyses, build_grammar_choices(grammar))
    tree = GrammarTree(grammar, list_word_branches(grammar, corpus, analyses))
    data, order = code.encode_data(tree, corpus, analyses.parses.options, analyses.parses.tie_bits)
    size = CorpusSize(len(corpus.words), sum(corpus.counts))
    strings = strings._replace(data=data, order=order)
    container = Container(print_grammar(header), state_count, size, strings)
    return _write_message(container)


def _encode_paradigms(grammar: Grammar, corpus: Corpus) -> Message:
    """A table's message has an HMM of no states, and the table's layout in place of an order."""
    analysis = analyse_table(grammar, corpus)
    if analysis.score.underivable:
        raise UnderivableError(analysis.score)
    code, bare = get_code(grammar.metric), replace(grammar, lexicon=Hmm())
    lexicon, data, layout = encode_table(grammar, corpus, analysis)
    strings = Strings(
        lexicon,
        code.encode_phonology(grammar.phonology, grammar.table),
        data,
        order=layout,
        labels=encode_labels(bare),
        syllables=encode_syllables(code, grammar),
    )
    size = CorpusSize(len(corpus.words), len(analysis.forms))
    return _write_message(Container(print_grammar(_extract_header(bare)), 0, size, strings))


def _write_message(container: Container) -> Message:
    strings = container.strings
    lengths = Lengths(
        strings.lexicon.length + strings.tags.length,
        strings.phonology.length + strings.syllables.length,
        strings.data.length,
    )
    return Message(write_container(container), lengths)


def _check_corpus_size(corpus: Corpus) -> None:
    segments = sum(map(mul, map(len, corpus.words), corpus.counts))
    if sum(corpus.counts) > MAX_TOKENS or segments > MAX_SEGMENTS:
        raise LimitError(
            f"a message holds at most {MAX_TOKENS:,} tokens and {MAX_SEGMENTS:,} segments",
            hint="scale the counts down, or use `mdlc score`, which gives the same lengths",
        )


def _extract_header(grammar: Grammar) -> Grammar:
    """Return what the papers take as known to both ends, and do not count."""
    lexicon, phonology = grammar.lexicon, grammar.phonology
    return Grammar(
        remove_coded_syllables(grammar),
        Hmm() if isinstance(lexicon, Hmm) else WordList(lexicon.spelling),
        replace(phonology, constraints=()) if isinstance(phonology, Ranking) else (),
        grammar.metric,
        grammar.search,
    )


def decode(data: bytes, name: str) -> tuple[Grammar, Corpus]:
    """A message does not keep the names of states and classes, or a grammar's counts."""
    try:
        return _decode_container(read_container(data, name), name)
    except DamageError as error:
        hint = "get a fresh copy, or run `mdlc encode` again"
        raise MdlError(f"this message is damaged: {error}", Span(name), hint) from None


def _decode_container(container: Container, name: str) -> tuple[Grammar, Corpus]:
    text, state_count, size, strings, version = container
    if not size.word_count <= size.token_count <= MAX_TOKENS:
        raise DamageError("its header counts too many words or tokens")
    try:
        if any(s.kind in ("import", "features_from") for s in parse_source(text, name).children):
            raise DamageError("its header names another file")
        header = parse_grammar(text, name)
        if header != _extract_header(header) or header.metric.suffixes == "free":
            raise DamageError("its header holds more than a table and settings")
        decoder = get_message_decoder(header.metric, version)
        if version > 1 and not state_count and isinstance(header.lexicon, Hmm):
            bare = _decode_phonology(decoder, header, strings)[0]
            parse_grammar(print_grammar(bare), name)
            return decode_table(bare, strings.lexicon, strings.data, strings.order)
        grammar = _decode_grammar(decoder, header, state_count, strings)
        # The bits can spell grammars that the language refuses, such as `0 -> 0`.
        parse_grammar(print_grammar(grammar), name)
        runs = decoder.decode_data(
            DataStrings(strings.data, strings.order), GrammarTree(grammar), size
        )
        return grammar, _build_corpus(runs)
    except MdlError as error:
        raise DamageError(error.diagnostic.message) from None


def _decode_grammar(
    decoder: MessageDecoder, header: Grammar, state_count: int, strings: Strings
) -> Grammar:
    grammar, glosses = _decode_phonology(decoder, header, strings)
    lexicon = decoder.decode_lexicon(strings.lexicon, header, state_count)
    return replace(grammar, lexicon=decode_tags(strings.tags, lexicon, grammar.rules, glosses))


def _decode_phonology(
    decoder: MessageDecoder, header: Grammar, strings: Strings
) -> tuple[Grammar, list[Tags]]:
    """Return `header` with its phonology and syllables, and the glosses of its lexicon."""
    phonology = decoder.decode_phonology(strings.phonology, header)
    phonology, glosses = decode_labels(strings.labels, phonology)
    table = decode_syllables(decoder, strings.syllables, header)
    return replace(header, table=table, phonology=phonology), glosses


def _build_corpus(runs: Iterable[TokenRun]) -> Corpus:
    words, counts, segment_count = [], [], 0
    # Equal words share one string, so that a run takes no more memory than a pointer.
    shared: dict[str, str] = {}
    for word, count in runs:
        segment_count += len(word) * count
        if not 0 < len(word) <= MAX_WORD_SEGMENTS or segment_count > MAX_SEGMENTS:
            raise DamageError("its words are empty or too long")
        words.append(shared.setdefault(word, word))
        counts.append(count)
    return build_counted_corpus(words, counts)
