"""Corpus files, to the model and back."""

import logging
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import repeat
from pathlib import Path
from typing import cast

from mdlc.corpus import clusters
from mdlc.corpus.counts import MAX_COUNT, read_counts
from mdlc.corpus.formats.headerless import (
    read_inline_pronunciations,
    read_pronunciations,
    read_unimorph,
    reject_unknown_fields,
)
from mdlc.corpus.formats.lift import read_lift
from mdlc.corpus.formats.paradigm_table import read_long_table, read_wide_table
from mdlc.corpus.formats.plain import read_plain_list
from mdlc.corpus.formats.word_table import read_word_table
from mdlc.corpus.formats.workbook import WORKBOOK_SUFFIXES, read_workbook
from mdlc.corpus.listing import DEFAULT_OPTIONS, Listing, ReadOptions, check_size
from mdlc.corpus.request import CorpusFile, Reader, Request
from mdlc.corpus.segmenter import MAX_WORD_SEGMENTS, Segmenter, build_too_long_error, get_segmenter
from mdlc.corpus.tokenizer import Tokenizer
from mdlc.features.advice import describe_remedy
from mdlc.features.tables import MAX_SYMBOL_LENGTH
from mdlc.model.corpus import Corpus, ParadigmForm, Paradigms
from mdlc.model.diagnostic import LimitError, MdlError, Span
from mdlc.model.form import Form
from mdlc.model.table import Table
from mdlc.text.files import file_name, read_bytes, read_text
from mdlc.text.numbers import format_count
lazy from mdlc.corpus.unknown import Advise, build_unsplit_error, matches_token_count

LOGGER = logging.getLogger("mdlc.corpus")
"""Receives one INFO record for each corpus file: what was read and what was ignored."""

READERS: tuple[Reader, ...] = (
    read_lift,
    read_unimorph,
    read_pronunciations,
    read_inline_pronunciations,
    read_long_table,
    read_wide_table,
    read_word_table,
    reject_unknown_fields,
    read_plain_list,
)
"""In order of precedence. The last one accepts any file."""

_STATEMENT = re.compile(
    r"""\n[ \t]*+(?:
        (?:features|lexicon|rules|constraints|metric|search|implies)[ \t]*+\{
        | features[ \t]++from[ \t]++" | import[ \t]++(?:"|features\.) | wordlist[ \t]++by\b.*\{
    )""",
    re.VERBOSE,
)
_MAX_SNIFFED_LENGTH = 20_000
"""Characters at the start of a file that show what kind of file it is."""


def read_corpus(path: Path, table: Table, options: ReadOptions = DEFAULT_OPTIONS) -> Corpus:
    listing = list_words(read_corpus_file(path, options), table.segments, options)
    found = [] if listing.spaced else clusters.find_clusters(table, listing.entries)
    if found and clusters.is_multilingual(table, listing.entries):
        LOGGER.info(clusters.describe_joined_clusters(found))
    return split_listing(listing, get_segmenter(table))


def build_corpus(words: Iterable[str] | Mapping[str, int], table: Table) -> Corpus:
    return split_listing(list_given_words(words), get_segmenter(table))


def list_given_words(words: Iterable[str] | Mapping[str, int]) -> Listing:
    """Each string is one word, in which spaces spell the split out. A mapping gives counts."""
    whole = Span("<corpus>")
    entries = list(words)
    if isinstance(words, str) or not all(isinstance(w, str) and w.strip() for w in entries):
        raise MdlError("a corpus is a list of words, each a string that is not empty", whole)
    if not entries:
        raise _build_empty_error(whole)
    check_size(len(entries), whole.file)
    counts = None
    if isinstance(words, Mapping):
        counts = read_counts(list(map(str, words.values())), lambda _: whole)
    return Listing(entries, counts, False, lambda _: whole)


def print_corpus(tokens: Iterable[Form], table: Table) -> str:
    """One token a line, in a file that `read_corpus` reads back as the same tokens.

    Spaces count as splits only where every line has them, so one ambiguous word spaces them all.
    """
    tokens = list(tokens)
    words = list(dict.fromkeys(tokens))
    lines = get_segmenter(table).spell_words(words)
    printed = {
        word: '"{}"\n'.format(" ".join(table.symbols(word)))
        if line.startswith(("#", "//"))
        else line + "\n"
        for word, line in zip(words, lines, strict=True)
    }
    return "".join(map(printed.__getitem__, tokens))


def looks_like_grammar(text: str) -> bool:
    return _STATEMENT.search("\n" + text[:_MAX_SNIFFED_LENGTH]) is not None


def read_corpus_file(path: Path, options: ReadOptions) -> CorpusFile:
    name = file_name(path)
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        return read_workbook(read_bytes(path), name, options)
    source = CorpusFile(name, read_text(path))
    if looks_like_grammar(source.text):
        raise MdlError(
            f"`{name}` is a grammar, but a corpus is needed here",
            Span(name),
            "are the files in the wrong order? The grammar comes first, then the corpus",
        )
    return source


def list_words(source: CorpusFile, symbols: Iterable[str], options: ReadOptions) -> Listing:
    """Read `source` in the first format that fits. No character of `symbols` is punctuation."""
    if not source.text or source.text.isspace():
        raise _build_empty_error(Span(source.name))
    request = Request(source, options, Tokenizer(symbols))
    listing = next(filter(None, (reader(request) for reader in READERS)))
    if not listing.entries:
        raise _build_empty_error(Span(source.name))
    sheet = "" if source.worksheet is None else f" (sheet `{source.worksheet}`)"
    listing = replace(listing, description=f"{source.name}{sheet} as {listing.description}")
    listing = request.tokenizer.remove_citation_tones(listing, source.text)
    return request.tokenizer.remove_ignored_marks(listing, source.text).add_ignored(*source.ignored)


def split_listing(
    listing: Listing, segmenter: Segmenter, advise: Advise = describe_remedy
) -> Corpus:
    entries = listing.entries
    if max(map(len, entries)) > MAX_WORD_SEGMENTS * (MAX_SYMBOL_LENGTH + 1):
        longest = max(entries, key=len)
        raise build_too_long_error(longest, listing.locate(entries.index(longest)))
    split = segmenter.split_all(entries)
    forms = cast(list[Form], split)
    suspect = not all(split) or _has_compound_token(listing, forms, segmenter)
    if suspect and (error := build_unsplit_error(listing, split, segmenter, advise)):
        raise error
    if suspect and "" in forms:
        raise MdlError("this word is empty", listing.locate(forms.index("")), "remove it")
    if listing.counts and sum(listing.counts) > MAX_COUNT:
        whole = Span(listing.locate(0).file)
        raise LimitError(f"the counts add up to more than the limit of {MAX_COUNT:,}", whole)
    corpus = build_counted_corpus(forms, listing.counts)
    if labels := listing.labels:
        indices = {word: index for index, word in enumerate(corpus.words)}
        pairs = zip(labels.pairs, forms, strict=True)
        labelled = tuple(ParadigmForm(*pair, indices[form]) for pair, form in pairs)
        corpus = replace(corpus, paradigms=Paradigms(labels.lexemes, labels.cells, labelled))
    if listing.description:
        LOGGER.info(summarize_corpus(listing, corpus))
    return corpus


def _has_compound_token(listing: Listing, forms: list[Form], segmenter: Segmenter) -> bool:
    """Whether a strictly spaced listing has a token of several segments."""
    if not (listing.spaced and listing.strict):
        return False
    text = "\n".join(listing.entries)
    if matches_token_count(text, sum(map(len, forms))):
        return False
    return not all(map(segmenter.is_segment, set(segmenter.respell(text).split())))


def summarize_corpus(listing: Listing, corpus: Corpus) -> str:
    sizes = [format_count(len(corpus.words), "word"), format_count(sum(corpus.counts), "token")]
    if paradigms := corpus.paradigms:
        sizes.append(format_count(len(paradigms.lexemes), "lexeme"))
        sizes.append(format_count(len(paradigms.cells), "cell"))
    ignored = f"; ignored {', '.join(listing.ignored)}" if listing.ignored else ""
    return " ".join(f"read {listing.description}: {', '.join(sizes)}{ignored}".split())


def build_counted_corpus(forms: list[Form], counts: list[int] | None) -> Corpus:
    """Return the corpus of `forms`, each with its entry in `counts`, or else with count 1."""
    if len(set(forms)) == len(forms):
        return Corpus(tuple(forms), tuple(counts or repeat(1, len(forms))))
    index: dict[Form, int] = {}
    totals: list[int] = []
    runs: list[tuple[int, int]] = []
    for form, count in zip(forms, counts or repeat(1), strict=False):
        word = index.setdefault(form, len(index))
        if word == len(totals):
            totals.append(0)
        totals[word] += count
        if runs and runs[-1][0] == word:
            count += runs.pop()[1]
        runs.append((word, count))
    return Corpus(tuple(index), tuple(totals), runs if len(runs) > len(index) else None)


def _build_empty_error(span: Span) -> MdlError:
    return MdlError("the corpus has no words", span, "write one word a line")
