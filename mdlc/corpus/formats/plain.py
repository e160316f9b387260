"""Plain word lists, with optional counts before or after the words.

Every step works on the whole text and keeps its line ends, so individual lines are examined only
to locate an error.
"""

import re
from collections.abc import Callable
from functools import cache

from mdlc.corpus import listing as limits
from mdlc.corpus.counts import read_counts
from mdlc.corpus.grid import format_convert_hint
from mdlc.corpus.listing import Listing, check_size
from mdlc.corpus.request import Request
from mdlc.corpus.tokenizer import QUOTED_SPACE, Tokenizer, build_mixed_spacing_error
from mdlc.model.diagnostic import MdlError, Span

_COMMENT = re.compile(r"\n[^\S\n]*(?:#|//).*")
_DIGIT_GROUPS = r"[0-9]*+(?:[.,'’\xa0\u202f\u2009][0-9]++)*+"
_COUNT_THEN_WORD = re.compile(rf"\n[ \t]*+([0-9]{_DIGIT_GROUPS})[ \t,;]++(\S.*)")
_SEVERAL_TOKENS = re.compile(r" (?<=[^\s\0] ) *+[^\s\0]")
_TONE_NUMBER = re.compile("[1-5]{1,3}")
_MIN_CONTOURS = 3
"""So many distinct numbers of several digits, all from 1 to 5, are unlikely to be counts."""


def read_plain_list(request: Request) -> Listing:
    source, tokenizer = request.source, request.tokenizer
    # With this prefix, the number of line ends before a position is its line number.
    text = "\n" + source.text
    if "#" in text or "//" in text:
        text = _COMMENT.sub("\n", text)
    text = tokenizer.remove_enclosures(text)
    counts_first = _has_leading_counts(text, tokenizer)
    if counts_first:
        text = _COUNT_THEN_WORD.sub(r"\n\2\t\1", text)
    parts = [text]
    if any(digit in text for digit in "0123456789"):
        parts = _compile_count_pattern(text, request).split(text, limits.MAX_ENTRIES + 1)
    stretches, numbers = parts[::2], parts[1::2]
    words_text = "\r".join(stretches)
    split_words, spaced = _choose_splitter(words_text, request)
    entries = split_words(words_text)
    check_size(len(entries), source.name)

    def locate_count(index: int) -> Span:
        line = sum(stretch.count("\n") for stretch in stretches[: index + 1])
        return source.span(line, numbers[index])

    @cache
    def list_line_numbers() -> list[int]:
        return [n for n, line in enumerate(words_text.split("\n")) for _ in split_words(line)]

    def locate_entry(index: int) -> Span:
        return source.span(list_line_numbers()[index])

    counts = None
    ignored: tuple[str, ...] = ()
    if numbers:
        if (index := _find_stray_number(words_text, tokenizer.punctuation)) is not None:
            raise build_stray_number_error(numbers[index], locate_count(index))
        if counts_first:
            _check_leading_counts(numbers, len(entries), locate_count)
        written = numbers
        if len(entries) > len(numbers):
            written = _align_numbers(numbers, [len(split_words(each)) for each in stretches])
        index = None if counts_first else _find_tone_number(entries, written, words_text, spaced)
        if index is None:
            counts = read_counts(numbers, locate_count, decimal_comma=";" in text)
            if written is not numbers:
                values = dict(zip(numbers, counts, strict=True))
                counts = [values.get(number, 1) for number in written]
        elif request.options.strip_tone_numbers:
            entries = split_words(words_text := words_text.replace("\r", " "))
            ignored = ("tone numbers",)
        else:
            raise _build_tone_error(entries[index], locate_entry(index))
    description = "a spaced word list" if spaced else "a word list"
    if counts:
        description += f" with counts {'before' if counts_first else 'after'} the words"
    strict = request.options.spaced is None and QUOTED_SPACE not in words_text
    return Listing(entries, counts, spaced, locate_entry, None, strict, description, ignored)


def _has_leading_counts(text: str, tokenizer: Tokenizer) -> bool:
    """Whether every line is a number and then a word, as `uniq -c` and Morfessor write them."""
    first = _COUNT_THEN_WORD.match("\n" + text[:10_000].lstrip())
    if first is None or first[1] in tokenizer.symbols:
        return False
    return not _COUNT_THEN_WORD.sub("", text).strip()


def _check_leading_counts(
    numbers: list[str], entry_count: int, locate: Callable[[int], Span]
) -> None:
    hint = "read the words without the numbers with `--column 2`"
    if entry_count != len(numbers):
        message = "the lines begin with a number, but some have several words after it"
        raise MdlError(message, locate(0), hint)
    if len(numbers) > 2 and all(number == str(n) for n, number in enumerate(numbers, 1)):
        message = "the numbers 1, 2, 3… before the words may be line numbers or counts"
        raise MdlError(message, locate(0), f"{hint}; if they are counts, put them after the words")


def _compile_count_pattern(text: str, request: Request) -> re.Pattern[str]:
    """Match a number after a delimiter. The pattern starts with a digit, which is quick to find."""
    tokenizer, spaced = request.tokenizer, request.options.spaced
    delimiters = re.escape(" \t\xa0" + tokenizer.punctuation)
    # In a spaced list, a number that is a symbol is a segment unless a tab or comma precedes it.
    digit_symbols = [symbol for symbol in tokenizer.symbols if symbol.isdigit()]
    if digit_symbols and not (tokenizer.has_only_singles(text) if spaced is None else spaced):
        digit_symbols = []
    not_segment = "".join(
        rf"(?!(?<= {re.escape(symbol[0])}){re.escape(symbol[1:])}\b)" for symbol in digit_symbols
    )
    return re.compile(
        rf"([0-9](?<=[{delimiters}].){not_segment}{_DIGIT_GROUPS})(?![^\s{delimiters}])"
    )


def _choose_splitter(text: str, request: Request) -> tuple[Callable[[str], list[str]], bool]:
    """Return the function from a part of `text` to its words, and whether the list is spaced.

    In `text`, a carriage return stands for each count.
    """
    tokenizer, spaced = request.tokenizer, request.options.spaced

    def normalize_spaces(part: str, comma: str) -> str:
        return tokenizer.replace_punctuation(part, comma).replace("\t", " ").replace("\xa0", " ")

    if spaced is None:
        tokens = normalize_spaces(text, " ")
        has_several = _SEVERAL_TOKENS.search(tokens) is not None
        spaced = has_several and tokenizer.has_only_singles(tokens)
        if has_several and not spaced:
            line = tokenizer.find_adjacent_singles(normalize_spaces(text, "\r"))
            if line is not None:
                span = request.source.span(line)
                raise build_mixed_spacing_error(span, tokenizer.has_spelling_column(tokens))

    def split_unspaced(part: str) -> list[str]:
        words = tokenizer.replace_punctuation(part, " ").split(None, limits.MAX_ENTRIES)
        if QUOTED_SPACE in part:
            return [word.replace(QUOTED_SPACE, " ").strip() for word in words]
        return words

    if not spaced:
        return split_unspaced, False
    # Between spaced words a comma ends the word; in `k,a,t` it only ends a segment.
    has_spaces = _SEVERAL_TOKENS.search(tokenizer.replace_punctuation(text, "\n"))
    comma = "\n" if has_spaces or request.options.spaced else " "

    def split_spaced(part: str) -> list[str]:
        part = normalize_spaces(part, comma).replace(QUOTED_SPACE, " ")
        part = part.replace(" \r\n", "\n").replace("\r", "\n")
        if "  " in part:
            part = re.sub("  +", " ", part)
        return list(filter(None, map(str.strip, part.split("\n", 2 * limits.MAX_ENTRIES))))

    return split_spaced, True


def _align_numbers(numbers: list[str], word_counts: list[int]) -> list[str]:
    """Return the number after each word, or "". `word_counts` has the words between numbers."""
    aligned: list[str] = []
    for number, word_count in zip(numbers, word_counts, strict=False):
        aligned += [""] * (word_count - 1) + [number]
    return aligned + [""] * word_counts[-1]


def _find_stray_number(words_text: str, punctuation: str) -> int | None:
    """Return the index of the first number that does not follow a word on its line."""
    # Deleting the delimiters from bytes is several times faster than a regular expression.
    text = words_text.encode().translate(None, f" \t{punctuation}".encode())
    text = text.replace("\xa0".encode(), b"")
    offsets = [offset for pair in (b"\n\r", b"\r\r") if (offset := text.find(pair)) >= 0]
    return text.count(b"\r", 0, min(offsets) + 1) if offsets else None


def _find_tone_number(
    entries: list[str], numbers: list[str], words_text: str, spaced: bool
) -> int | None:
    """Return the index of an entry whose number may be a tone, if all `numbers` could be tones."""
    if not all(len(number) < 2 or _TONE_NUMBER.fullmatch(number) for number in set(numbers)):
        return None
    contours = {number for number in set(numbers) if len(number) > 1}
    if (spaced or len(contours) > 1) and (match := re.search(r"\r +[^\s,;]", words_text)):
        positions = [index for index, number in enumerate(numbers) if number]
        return positions[words_text.count("\r", 0, match.start())]
    has_only_tones = all(_TONE_NUMBER.fullmatch(number) for number in set(numbers))
    if has_only_tones and len(contours) >= _MIN_CONTOURS and len(numbers) > 2 * len(contours):
        return 0
    if len(set(entries)) == len(entries):
        return None
    first_numbers: dict[str, str] = {}
    for index, (entry, number) in enumerate(zip(entries, numbers, strict=True)):
        if _TONE_NUMBER.fullmatch(number) and first_numbers.setdefault(entry, number) != number:
            return index
    return None


def _build_tone_error(entry: str, span: Span) -> MdlError:
    return MdlError(
        f"the number after `{entry}` may be a tone, not a count",
        span,
        f"write tones as superscripts (ma⁵⁵), or drop them with "
        f"{format_convert_hint('--strip', 'tone')}; if the numbers are counts, list each word "
        "once, on a line of its own, with its total before it",
    )


def build_stray_number_error(number: str, span: Span) -> MdlError:
    return MdlError(
        f"the number `{number}` does not follow a word",
        span,
        "write each word and then its count, as in `kat 12`; if the file has other columns, choose "
        "the words with --column",
    )
