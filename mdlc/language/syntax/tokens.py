"""Names and symbols as they are written: bare or quoted, alone or in lists."""

import re
from collections.abc import Iterator, Sequence

from mdlc.language.syntax.source import Node
from mdlc.text.symbols import normalize

QUOTES = '"“”'
DASHES = "-−–—"
NOTHING = ("0", "∅")
NULL_SIGNS = ("Ø", "⌀", "ε", "null")
"""Common notations for the empty string, which may also be segments."""
VARIABLE_NAMES = ("alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta")
STRING = rf"[{QUOTES}](?:\\.|[^{QUOTES}\\\n])*+[{QUOTES}]"
COMMENT = r"//[^\n]*+"
_BARE_TAG = rf"[^\s,<>{{}}{QUOTES}/]++"
_TAG = rf"(?:[{DASHES}]?{STRING}|{_BARE_TAG})"
TAGS = rf"<{_TAG}(?:[ \t]*+,[ \t]*+{_TAG})*+>"
"""One or more tags in their brackets."""

_PIECE = re.compile(
    rf"{COMMENT}|[{DASHES}]?{STRING}(?:{TAGS})?|[{{}}]"
    rf"|(?:[^\s,{{}}{QUOTES}/<]++|{TAGS}|<|/(?!/))++"
)
_NEEDS_SCANNING = re.compile(f"[{QUOTES}/<]")
_SYNTAX = re.compile(rf"[\s\[\](){{}}*,#+/{QUOTES}|=!>→⟶⇒≫:]|^[{DASHES}_]|[{DASHES}_]$")
_LIST_SYNTAX = re.compile(rf"[\s,{{}}{QUOTES}/]|^[{DASHES}]")
_KEYWORDS = frozenset(
    """
    0 ∅ start end optional left-to-right right-to-left simultaneous import features feature node
    alias syllable_marks from keep diacritics implies class syllables lexicon wordlist rules
    constraints gen schema metric search counts
    """.split()  # noqa: SIM905
)


def unquote_word(word: str) -> str:
    """The text that a bare or quoted word stands for."""
    if word[0] in QUOTES:
        return re.sub(rf"\\([\\{QUOTES}])", r"\1", word[1:-1])
    return word


def get_name(node: Node) -> str:
    return normalize(unquote_word(node.text))


def quote_text(text: str) -> str:
    return '"' + re.sub(rf"([\\{QUOTES}])", r"\\\1", text) + '"'


def quote_if_needed(text: str) -> str:
    """A word that means `text` wherever it stands: bare, unless it collides with syntax."""
    return quote_text(text) if not text or text in _KEYWORDS or _SYNTAX.search(text) else text


def quote_list_entry(text: str) -> str:
    """As `quote_if_needed`, for a morpheme: lists have no keywords and little syntax."""
    return quote_text(text) if text in NOTHING or _LIST_SYNTAX.search(text) else text or "0"


def read_tags(text: str) -> tuple[str, ...]:
    """Return the tags of `text`, which matches `TAGS`, each once. Any leading dash is `-`."""
    tags = (
        "-" + unquote_word(word[1:]) if word[0] in DASHES and word[1:] else unquote_word(word)
        for word in re.findall(_TAG, text[1:-1])
    )
    return tuple(dict.fromkeys(map(normalize, tags)))


def print_tags(tags: Sequence[str]) -> str:
    """Return `tags` in their brackets, or the empty string for none."""

    def print_tag(tag: str) -> str:
        is_bare = re.fullmatch(_BARE_TAG, tag) and tag[0] not in DASHES[1:]
        return tag if is_bare and tag[-1] not in DASHES + "=" else quote_text(tag)

    return f"<{', '.join(map(print_tag, tags))}>" if tags else ""


def is_number(node: Node) -> bool:
    return node.kind == "NAME" and node.text.isascii() and node.text.isdigit()


def is_changed_position(first: Node, second: Node) -> bool:
    """Whether two items are written as one, like `2[+nasal]`."""
    return is_number(first) and second.kind == "bundle" and first.end == second.start


def strip_braces(block: Node) -> Node:
    """A list without its braces."""
    return block if block.kind == "LINE" else block.part("LINE", 1, block.end - block.start - 1)


def iterate_pieces(block: Node) -> Iterator[Node]:
    """The words and inner braces of a list, each as a node."""
    body = strip_braces(block)
    for found in _PIECE.finditer(body.text):
        if not found[0].startswith("//"):
            yield body.part("WORD", *found.span())


def split_block_lines(block: Node) -> Iterator[Node]:
    """The lines of a list that hold a word."""
    body = strip_braces(block)
    for found in re.finditer(r"[^\s,][^\n]*", body.text):
        if not found[0].startswith("//"):
            yield body.part("LINE", *found.span())


def list_piece_texts(block: Node) -> list[str]:
    """The texts of `iterate_pieces`, in bulk."""
    text = strip_braces(block).text
    if _NEEDS_SCANNING.search(text):
        return [piece for piece in _PIECE.findall(text) if not piece.startswith("//")]
    return text.replace(",", " ").replace("{", " { ").replace("}", " } ").split()
