"""What to tell a linguist whose file does not parse."""

import re

from lark import UnexpectedInput, UnexpectedToken

from mdlc.language.syntax.source import Node, Source
from mdlc.language.syntax.tokens import COMMENT, QUOTES, STRING
from mdlc.model.diagnostic import MdlError
from mdlc.text.hints import find_nearest_name, format_names
from mdlc.text.symbols import describe_symbol

SHAPES = {
    "import": 'write `import features.ipa` or `import "other.mdl"`',
    "features": 'write `features from "table.csv"`, or a table inside `features { … }`',
    "keep": "write `keep segments a i p t` or `keep features cons voice`",
    "feature": "write `feature stress`, or `feature rhotic = { r ɾ }`",
    "node": "write `node place = { labial coronal dorsal }`",
    "alias": "write `alias g = ɡ`",
    "syllable_marks": "write `syllable_marks { br tr }`, or `syllable_marks { }`",
    "diacritics": "write one diacritic a line, as in `ː [+long]` or `ʷ [+cons] => [+round]`",
    "implies": "write one implication a line, as in `[+nasal] => [+sonorant]`",
    "class": "write `class V = [+syl]`",
    "syllables": "write `syllables { nucleus = V, onset = {C, Stop L} }`",
    "lexicon": "write `start -> stem`, then each state as in `stem { kat dog } -> suffix, end`",
    "wordlist": "write `wordlist by segments { katav{-t} tabl }`, or `by features`",
    "rules": "write one rule a line, as in `[-son] -> [-voice] / _ #`",
    "constraints": "write a ranking, as in `*[+cons][+cons] >> Max([+cons]) >> Faith`",
    "gen": "write `gen { insert, delete, substitute }`",
    "schema": "write `schema Max(F) = F -> 0` or `schema NoFinal(F) = *F #`",
    "metric": "write `metric { data = 10, bits = whole }`",
    "search": "write `search { seed = 1, fixed = rules }`",
    "counts": "write `stem { kat=4 }`, `stem -> { end=4 }` or `rule 1 { applied=3 skipped=1 }`",
}
"""For each statement, how it is written."""

_CLOSERS = {"{": "}", "[": "]", "(": ")"}
_BRACKETS = re.compile(rf"{COMMENT}|{STRING}|[][(){{}}]")
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff"
    "\ud800-\udfff]"
)
_KEYWORD = re.compile(rf"({'|'.join(SHAPES)})(?=[\s{{:])")

_MISPLACED_LINES = (
    (r">>|≫|^\*", "a ranking", "constraints"),
    ("=>|⇒", "an implication", "implies"),
    (r"^start\b|} *->", "a state", "lexicon"),
    ("->|→", "a rule", "rules"),
)
"""What gives away a line that belongs in a block, what it is, and the block."""

_ARROW = "[-−–—]>|[→⟶]"
_NO_ARROW = f"^(?!.*({_ARROW}))"
_DOMINATE = "put `>>` between constraints"
_COMMON_ERRORS = (
    ("", r"^\w+$", ":$", "", "a block goes in braces: `rules { … }`"),
    ("rules", _NO_ARROW, "[>=⇒]", "", "the arrow of a rule is `->`"),
    ("rules", "", r"/\w+/", "", "a segment takes no slashes: `t -> d`"),
    ("rules", f"(^|{_ARROW}|:) *$", "", "a side of this rule is missing", "write `0` for nothing"),
    ("rules", _NO_ARROW, "[\n}/]", "this rule has no arrow", SHAPES["rules"]),
    ("rules", _ARROW, _ARROW, "a second arrow in one rule", "give each rule a line of its own"),
    ("rules", r"(optional|-to-\w+) +$", "", "", "`optional` and the direction follow the context"),
    ("rules", "/", "[,/]", "a second context", "write alternatives in braces: `_ {C, #}`"),
    ("constraints", "", "[>,]", "", _DOMINATE),
    ("constraints", "", "[*A-Z]", "two constraints with no rank", _DOMINATE),
    ("constraints", r"(^|>>) *$", r"\[", "", "a phonotactic opens with a star: `*[+cons][+cons]`"),
    ("constraints", r"\w *$", r"\[", "", "an argument goes in parentheses: `Max([+cons])`"),
    ("metric", "", "=", "", "put commas between settings"),
    ("search", "", "=", "", "put commas between settings"),
    ("import", "", "/", "", "a file's name goes in double quotes"),
    ("features", "from", "/", "", "a file's name goes in double quotes"),
)
"""A statement (or any), what precedes on the line and what was found; any message, and the hint."""


def reject_invisible(source: Source) -> None:
    """Outside comments, a character that cannot be seen can only mislead."""
    if not _INVISIBLE.search(source.text):
        return
    code = re.sub(f"({STRING})|{COMMENT}", lambda m: m[1] or " " * len(m[0]), source.text)
    if found := _INVISIBLE.search(code):
        raise MdlError(
            describe_symbol(found[0]),
            source.span(*found.span()),
            "delete it, or type the word again",
        )


def reject_unranked(phonotactic: Node) -> None:
    """`*A *B` parses as `*A* B`, but two constraints were meant."""
    source = phonotactic.source
    for star in phonotactic.children[0].all("star"):
        if re.fullmatch(r"\s\*[^\s>}|]", source.text[star.end - 2 : star.end + 1]):
            raise MdlError(
                "`>>` is missing before this `*`",
                source.span(star.end - 1, star.end),
                "to repeat a bundle, put the star right after it",
            )


def build_syntax_error(source: Source, failure: UnexpectedInput) -> MdlError:
    text = source.text
    if not re.search(r"^(?!#).*([{=]|->|features)|^\s*import\b", text, re.MULTILINE):
        return MdlError(
            "this is not a grammar: it looks like a word list or a table",
            source.span(len(text) - len(text.lstrip()), len(text)),
            "give the grammar (.mdl) first and the corpus after it; `mdlc init` writes a grammar",
        )
    ended = isinstance(failure, UnexpectedToken) and failure.token.type == "$END"
    at = len(text.rstrip()) if ended else failure.pos_in_stream or 0
    location = _Location(source, at, _find_open_brackets(text, at))
    if ended and location.opened:
        return location.build_unclosed_error(location.opened[-1])
    if error := _diagnose_unmatched_mark(location):
        return error
    if (statement := location.find_statement()) is None:
        return _diagnose_top_level(location)
    return _diagnose_missing_bracket(location, statement) or _diagnose_statement(
        location, statement
    )


def _find_open_brackets(text: str, end: int) -> list[int]:
    opened: list[int] = []
    for found in _BRACKETS.finditer(text, 0, end):
        if found[0] in _CLOSERS:
            opened.append(found.start())
        elif opened and found[0] == _CLOSERS[text[opened[-1]]]:
            opened.pop()
    return opened


class _Location:
    """Where the parser stopped."""

    def __init__(self, source: Source, at: int, opened: list[int]) -> None:
        self.source, self.text, self.at, self.opened = source, source.text, at, opened
        self.start = self._find_line_start(at)
        self.line = self.text[self.start : self.text.index("\n", at)]
        self.before = self.text[max(self.start, at - 200) : at]
        self.within = self.text[opened[-1]] if opened else ""
        word = re.compile(r"[^\s\[\](){},]+").match(self.text, at)
        self.found = word[0] if word else self.text[at]

    def _find_line_start(self, at: int) -> int:
        """Where the first word stands on the line of `at`."""
        return at - len(self.text[self.text.rfind("\n", 0, at) + 1 : at].lstrip())

    def find_statement(self) -> str | None:
        """The keyword of the statement that it is in."""
        start = self._find_line_start(self.opened[0] if self.opened else self.at)
        if self.opened and start == self.opened[0]:
            start = self._find_line_start(len(self.text[:start].rstrip()))
        keyword = _KEYWORD.match(self.text, start)
        return keyword[1] if keyword else None

    def error(self, message: str, hint: str, start: int | None = None, length: int = 1) -> MdlError:
        start, length = (self.at, len(self.found)) if start is None else (start, length)
        return MdlError(message, self.source.span(start, start + length), hint)

    def build_unclosed_error(self, at: int) -> MdlError:
        bracket = self.text[at]
        return self.error(f"this `{bracket}` is never closed", f"add `{_CLOSERS[bracket]}`", at)


def _diagnose_unmatched_mark(location: _Location) -> MdlError | None:
    text, at = location.text, location.at
    if location.line.startswith(("#", "%", "/*", ";", "--")):
        return location.error("this is not a comment", "start it with `//`", location.start)
    # A list is one token, so the parser stops at its brace whatever is wrong inside.
    end = text.find("}" if location.found == "{" else "\n", at)
    for mark in re.compile(f"{COMMENT}|{STRING}|([{QUOTES}])").finditer(text, location.start):
        if mark[1] and mark.start() < end:
            return location.error("this quotation mark is never closed", 'add `"`', mark.start())
    if location.found in _CLOSERS.values() and location.found != _CLOSERS.get(location.within):
        if location.within in ("[", "("):
            return location.build_unclosed_error(location.opened[-1])
        return location.error(f"this `{location.found}` closes nothing", "delete it")
    return None


def _diagnose_top_level(location: _Location) -> MdlError:
    word = re.split(r"[\s{:]", location.line)[0] or location.line[:1]
    message, hint = (
        f"unknown statement `{word}`",
        f"choose from {format_names(SHAPES, max_names=20)}",
    )
    if nearest := find_nearest_name(word, SHAPES):
        hint = f"did you mean `{nearest}`?"
    elif stray := next((row for row in _MISPLACED_LINES if re.search(row[0], location.line)), None):
        message, hint = f"{stray[1]} outside any block", f"put it inside `{stray[2]} {{ … }}`"
    elif re.search(r"= *\[", location.line):
        hint = SHAPES["class"]
    return location.error(message, hint, location.start, len(word))


def _diagnose_missing_bracket(location: _Location, statement: str) -> MdlError | None:
    opened, rest = location.opened, location.text[location.at :]
    if opened and opened[0] < location.start and _KEYWORD.match(location.text, location.start):
        return location.build_unclosed_error(opened[0])
    closes_here = {"[": r"[^][\n/]*\]", "(": r"[^()\n/]*\)", "{": r"[^\n]"}
    inner = len(opened) > 1 or location.within in ("[", "(")
    if inner and not re.match(closes_here[location.within], rest):
        return location.build_unclosed_error(opened[-1])
    if location.found == "{" and statement == "lexicon" and re.match(r"{[^{}]*{[-−–]", rest):
        return location.error(
            "only a `wordlist` has pointers", "give suffixes a state of their own"
        )
    listing = {"features": "", "keep": "keep", "lexicon": r"\S", "wordlist": r"by\s+\w"}
    if location.found == "{" and re.search(listing.get(statement, "(?!)"), location.before):
        return location.build_unclosed_error(location.at)
    return None


def _diagnose_statement(location: _Location, statement: str) -> MdlError:
    if location.within == "[":
        return location.error(*_diagnose_bundle(location.found, location.before))
    recent = max(0, location.at - 200)
    crowded = re.compile(r"(?:->|→)[\w, ]*\w[ \t]+(\w+)\s*\Z").search(
        location.text, recent, location.at
    )
    if statement == "lexicon" and crowded:
        return location.error(
            f"a comma is missing before `{crowded[1]}`",
            "put commas between successors: `-> suffix, end`",
            crowded.start(1),
            len(crowded[1]),
        )
    dangling = re.compile(rf"(/|{_ARROW})[ \t]*\n\s*\Z").search(
        location.text, recent, location.start
    )
    if statement == "rules" and dangling:
        message = f"nothing follows this `{dangling[1]}`"
        return location.error(message, SHAPES[statement], dangling.start(), len(dangling[1]))
    stopped = location.found in ("\n", "}")
    message = "something is missing here" if stopped else f"`{location.found}` cannot stand here"
    for where, before, found, told, hint in _COMMON_ERRORS:
        if (
            where in (statement, "")
            and re.search(before, location.before)
            and re.match(found, location.found)
        ):
            return location.error(told or message, hint)
    return location.error(message, SHAPES[statement])


def _diagnose_bundle(found: str, before: str) -> tuple[str, str]:
    if not found[0].isalpha():
        if found in ("]", ","):
            return "a value with no feature", "write the feature after it, as in `[+voice]`"
        return f"`{found}` cannot stand in a bundle", "write a bundle as in `[+cons -voice]`"
    hint = f"write `+{found}` or `-{found}`"
    if earlier := re.search(r"(\w+) +$", before):
        hint += f"; a name of two words is written `{earlier[1]}_{found}`"
    elif len(found) <= 2:
        hint += f"; a segment takes no brackets: `{found}`"
    else:
        hint += "; a variable is written as in `[αvoice]` or `[alpha voice]`"
    return f"`{found}` has no value", hint
