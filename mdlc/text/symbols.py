"""Unicode and IPA properties of the characters of a transcription."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace

from mdlc.model.diagnostic import MdlError, Span
from mdlc.model.syllable_marks import LEVEL_MARKS, NUCLEUS_PREFIXES

TIE = "\u0361"
STRESS_MARKS = "ˈˌ'’"
SYLLABLE_MARKS = ".·"
BOUNDARY_MARKS = "+-=_"
PUNCTUATION = '"“”«»()[]{}/|‖…~*'
VOWEL_LETTERS = "iyɨʉɯuɪʏᵻᵿʊeøɘɵɤoɛœɜɞʌɔæɶaɑɒəɐɚɝǝәεɩɷα"
PRENASAL_MARKS = "ⁿᵐᵑᶮᶯᶬᶰ"
_OBSTRUENT_LETTERS = "pbtdʈɖcɟkɡgqɢɓɗʄɠʛʘǀǃǁǂɸβfvθðszʃʒɕʑʂʐɬɮʝxɣχʁʦʣʧʤʨʥ"

_MAX_SHOWN_LENGTH = 16
_SUBSTITUTE_CHARACTERS = str.maketrans(
    {
        "g": "ɡ",
        ":": "ː",
        "꞉": "ː",
        "?": "ʔ",
        "Ɂ": "ʔ",
        "ɂ": "ʔ",
        "!": "ǃ",
        "'": "ʼ",
        "’": "ʼ",
        "ǝ": "ə",
        "ә": "ə",
        "ε": "ɛ",
        "ɩ": "ɪ",
        "ɷ": "ʊ",
        "α": "ɑ",
        "γ": "ɣ",
        "φ": "ɸ",
        "ꞵ": "β",
        "ꭓ": "χ",
        "∫": "ʃ",
        "ł": "ɫ",
        "ɉ": "ɟ",
        "ʦ": "ts",
        "ʣ": "dz",
        "ʧ": "tʃ",
        "ʤ": "dʒ",
        "ʨ": "tɕ",
        "ʥ": "dʑ",
        "\u030a": "\u0325",
        "\u030d": "\u0329",
        "\u0311": "\u032f",
        "˔": "\u031d",
        "˕": "\u031e",
        "˖": "\u031f",
        "˗": "\u0320",
        "\u035c": None,
        TIE: None,
    }
    | dict(zip("аеорсухіј", "aeopcyxij", strict=True))
)


def normalize(text: str) -> str:
    """The form in which symbols are stored and shown."""
    return unicodedata.normalize("NFC", text)


def decompose(text: str) -> str:
    """The form in which text is split, so that an accent can be a segment or part of one."""
    return unicodedata.normalize("NFD", text)


def compute_skeleton(symbol: str) -> str:
    """The same for all the ways in which people type one IPA symbol: `ʧ`, `t͡ʃ` and `tʃ`."""
    return decompose(symbol).translate(_SUBSTITUTE_CHARACTERS)


def is_mark(character: str) -> bool:
    """Whether it is written on or after a base, like `ʷ` or a tilde."""
    category = unicodedata.category(character)
    return category in ("Mn", "Mc", "Me", "Lm", "Sk") and character not in "ˈˌ^`˥˦˧˨˩ꜛꜜ"


def is_invisible(character: str) -> bool:
    return not character.isprintable() or character == "\u034f" or "\ufe00" <= character <= "\ufe0f"


def compile_letter_pattern(text: str, also_marks: str = "") -> re.Pattern[str]:
    """Matches a letter of decomposed `text`: a base, its marks, and what a tie bar adds."""
    marks = re.escape("".join(sorted(filter(is_mark, set(text)))) + also_marks + TIE)
    prenasal = f"[{PRENASAL_MARKS}ᶢ][{_OBSTRUENT_LETTERS}]"
    prefix = rf"[{NUCLEUS_PREFIXES}]{{0,2}}(?:(?={prenasal}).|(?<!\S)[ʰˀ](?=[^\s{marks}]))?"
    tied = rf"[{TIE}\u035c][^\s{marks}]"
    return re.compile(rf"{prefix}\S(?:{tied}|(?!{prenasal})[{marks}{LEVEL_MARKS}])*")


def format_code_points(symbol: str) -> str:
    return " ".join(f"U+{ord(character):04X}" for character in symbol)


def describe_symbol(symbol: str) -> str:
    """The symbol with its code points, so that look-alikes can be told apart."""
    if len(symbol) == 1 and is_invisible(symbol):
        name = unicodedata.name(symbol, "control character")
        return f"invisible character {format_code_points(symbol)} ({name})"
    if len(symbol) > _MAX_SHOWN_LENGTH:
        return f"`{symbol[:_MAX_SHOWN_LENGTH]}…`"
    base = "◌" if unicodedata.combining(symbol[0]) else ""
    return f"`{base}{symbol}` ({format_code_points(symbol)})"


def narrow_span(span: Span, part: str) -> Span:
    """Return the span of the first occurrence of `part` in `span`, in either normal form."""
    for spelling in (part, normalize(part), decompose(part)):
        start = span.source.find(spelling, max(span.column - 1, 0))
        if start >= 0:
            return replace(span, column=start + 1, length=len(spelling))
    return span


def reject_invisible(symbol: str, span: Span) -> None:
    for character in filter(is_invisible, symbol):
        raise MdlError(
            describe_symbol(character),
            narrow_span(narrow_span(span, symbol), character),
            "delete it, or type the symbol again",
        )


def index_lengths_by_initial(symbols: Iterable[str]) -> dict[str, list[int]]:
    """Return the lengths of the `symbols` with each first character, longest first."""
    lengths: dict[str, list[int]] = {}
    for initial, length in sorted({(symbol[0], len(symbol)) for symbol in symbols}, reverse=True):
        lengths.setdefault(initial, []).append(length)
    return lengths
