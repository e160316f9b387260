"""What the heading of a column says about its content."""

from enum import Enum, auto
from functools import lru_cache

from mdlc.text.sheet import normalize_heading


class Role(Enum):
    WORD = auto()
    COUNT = auto()
    LEXEME = auto()
    GLOSS = auto()
    CELL = auto()
    LANGUAGE = auto()
    INDEX = auto()
    METADATA = auto()


_SEGMENTED_NAMES = ("segment", "token", "phon")
_WORD_NAMES = (
    *_SEGMENTED_NAMES,
    *("ipa", "transcription", "pronunciation", "pron", "phoneme", "phone"),
    *("phonetic", "phonemic", "phonology", "phonological", "form", "wordform", "word"),
)
"""In order of preference: next to a column `ipa`, a column `word` holds the spelling."""
_TRANSCRIPTION_HINTS = {*_WORD_NAMES, "sound", "transcribed", "pronounced"} - {
    "form",
    "word",
    "token",
}
_POSSIBLE_WORDS = {"ipa", "form", "phon", "pron", "phone", "token"}
"""Headings that are short enough to be the first word of a plain list."""
_QUALIFIERS = {"broad", "narrow", "phonemic", "phonetic", "phonological", "surface", "inflected"}
_COUNT_NAMES = {"count", "frequency", "frequencie", "freq"}
_COUNT_QUALIFIERS = {"corpu", "raw", "token", "total", "word", "absolute", "occurrence"}
_NUMERIC_COUNT_NAMES = {"token", "occurrence", "occurence", "hit", "n", "cnt", "instance", "time"}
"""These name a count only if the column is numeric."""
_ROLES = {
    name: role
    for role, names in {
        Role.LEXEME: "lexeme,lemma,lexeme id",
        Role.GLOSS: "gloss,glosses,meaning",
        Role.CELL: "cell,cell id,paradigm cell,features,msd",
        Role.LANGUAGE: "language,language id,language name,lang,doculect,taxon,taxa,glottocode,"
        "variety,dialect",
        Role.INDEX: "id,index,no,nr,row,form id",
        Role.METADATA: "note,notes,comment,comments,remark,remarks,source,page,translation,english,"
        "definition,concept,parameter id,pos,part of speech,class,gender,spelling,orthography,"
        "orth form",
    }.items()
    for name in names.split(",")
}


def _split_heading(cell: str) -> set[str]:
    return {word.removesuffix("s") for word in normalize_heading(cell).split()}


def rank_word_heading(cell: str) -> int | None:
    """Return the rank of `cell` as the heading of a word column (0 is best), or None."""
    words = _split_heading(cell)
    if words - _QUALIFIERS - {"form", "word"} and "(" in cell:
        # `Pronunciation (US)` is a transcription, whereas `Word (English)` may be a gloss.
        outside = _split_heading(cell.partition("(")[0])
        words = outside if outside & _TRANSCRIPTION_HINTS else words
    if words <= {*_WORD_NAMES, *_QUALIFIERS}:
        names = words - _QUALIFIERS if words - _QUALIFIERS - {"form", "word"} else words
        return min((_WORD_NAMES.index(name) for name in names if name in _WORD_NAMES), default=None)
    return None


def suggests_transcription(cell: str) -> bool:
    """Whether `cell` has a word such as `ipa`, as in `Cairo IPA` but also in `IPA checked`."""
    return not _TRANSCRIPTION_HINTS.isdisjoint(_split_heading(cell))


def is_list_heading(cell: str) -> bool:
    """Whether `cell`, alone on the first line of a plain list, is a heading and not a word."""
    is_long = " " not in cell and cell.removesuffix("s") not in _POSSIBLE_WORDS
    return is_long and rank_word_heading(cell) is not None


def is_segmented_heading(cell: str) -> bool:
    """Whether CLDF, LingPy or Paralex defines this column as space-separated segments."""
    rank = rank_word_heading(cell)
    return rank is not None and rank < len(_SEGMENTED_NAMES)


def is_count_heading(cell: str, is_numeric: bool) -> bool:
    words = _split_heading(cell)
    if is_numeric and words - {"number", "of", "total"} in ({n} for n in _NUMERIC_COUNT_NAMES):
        return True
    return bool(words & _COUNT_NAMES) and words <= _COUNT_NAMES | _COUNT_QUALIFIERS


@lru_cache(maxsize=1024)
def classify_heading(cell: str) -> Role | None:
    if cell == "#":
        return Role.INDEX
    if is_count_heading(cell, is_numeric=False):
        return Role.COUNT
    if rank_word_heading(cell) is not None:
        return Role.WORD
    # `N` is also a part of speech, so it is no evidence of a header.
    if len(cell) > 1 and is_count_heading(cell, is_numeric=True):
        return Role.COUNT
    return _ROLES.get(normalize_heading(cell))


def find_lexeme_column(header: list[str]) -> int | None:
    """Return the index of the first column, row numbers aside, if it labels lexemes."""
    for index, cell in enumerate(header):
        role = classify_heading(cell)
        if cell and role is not Role.INDEX:
            return index if role in (Role.LEXEME, Role.GLOSS) else None
    return None


def is_position(column: str) -> bool:
    return column.isascii() and column.isdigit() and len(column) < 10


def match_heading(header: list[str], name: str) -> list[int]:
    """Return the indices of the cells equal to `name`, or else equal up to case and punctuation."""
    exact = [index for index, cell in enumerate(header) if cell == name]
    key = normalize_heading(name)
    return exact or [
        index for index, cell in enumerate(header) if key and normalize_heading(cell) == key
    ]
