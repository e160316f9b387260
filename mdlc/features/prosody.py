"""The marks of stress and tone: which nucleus each belongs to, and which features it sets.

All text here is decomposed (NFD).
"""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import pairwise

from mdlc.model.bundle import Spec
from mdlc.model.syllable_marks import LEVEL_MARKS, NUCLEUS_PREFIXES
from mdlc.model.table import Table, iterate_rows
from mdlc.text.symbols import VOWEL_LETTERS, compute_skeleton, decompose, is_mark, normalize

ACUTE = "\u0301"
STRESS_FEATURES = {"ˈ": "stress", "ˌ": "secondary_stress"}
SYLLABIC_NAME = re.compile(r"syl.*", re.IGNORECASE)
"""Tables name `syllabic` in full or abbreviate it."""

_TONE_FEATURES = {
    ACUTE: ("high_tone",),
    "\u0300": ("low_tone",),
    "\u0304": ("mid_tone",),
    "\u030c": ("rising_tone",),
    "\u0302": ("falling_tone",),
    "\u030b": ("high_tone", "extreme_tone"),
    "\u030f": ("low_tone", "extreme_tone"),
    "ꜜ": ("downstep",),
    "ꜛ": ("upstep",),
} | {mark: (f"tone_{digit}",) for mark, digit in zip("⁰⁶⁷⁸⁹", "06789", strict=True)}
_PITCH_LEVELS = dict(zip("˩˨˧˦˥¹²³⁴⁵", "1234512345", strict=True)) | {
    "\u1dc4": "35",
    "\u1dc5": "13",
    "\u1dc6": "31",
    "\u1dc7": "53",
    "\u1dc8": "353",
    "\u1dc9": "313",
}
_REGISTERS = {"1": ("low",), "2": ("low", "near_mid"), "4": ("high", "near_mid"), "5": ("high",)}
_EQUIVALENT_TONES = [[ACUTE, "˥", "⁵"], ["\u0304", "˧", "³"], ["\u0300", "˩", "¹"]]

TONE_MARKS = "".join([*_TONE_FEATURES, *_PITCH_LEVELS])
PROSODIC_MARKS = "".join(STRESS_FEATURES) + TONE_MARKS
_PROSODIC_NAME = re.compile(r"(secondary_)?stress|\w+_tone|tone_\d|(starts|ends)_\w+|(down|up)step")
_SYLLABIC_MARKS, _NON_SYLLABIC_MARKS = "\u0329\u030d", "\u032f\u0311"


def is_prosodic_feature(name: str) -> bool:
    return _PROSODIC_NAME.fullmatch(name) is not None


def has_tone(features: Collection[str]) -> bool:
    return any(is_prosodic_feature(name) and "stress" not in name for name in features)


def find_required_modules(text: str) -> list[str]:
    """Return the stdlib modules that the marks in `text` need. Acutes alone are stress."""
    tone = any(mark in text for mark in TONE_MARKS if mark != ACUTE)
    stress = any(mark in text for mark in STRESS_FEATURES)
    if ACUTE in text and not tone:
        tone, stress = stress, True
    return ["features.stress"] * stress + ["features.tone"] * tone


def split_prosody(symbol: str) -> tuple[str, str]:
    """Return `symbol` without its marks of stress and tone, and those marks."""
    marks = "".join(character for character in symbol if character in PROSODIC_MARKS)
    return symbol.translate(dict.fromkeys(map(ord, marks))), marks


def get_marked_features(marks: str, tonal: bool) -> list[str]:
    """Return the features that `marks` set to `+`. An acute is stress unless `tonal`."""
    features: list[str] = []
    for mark in marks:
        if mark in STRESS_FEATURES or (mark == ACUTE and not tonal):
            features.append(STRESS_FEATURES.get(mark, "stress"))
        else:
            features += _TONE_FEATURES.get(mark, ())
    if levels := "".join(_PITCH_LEVELS.get(mark, "") for mark in marks):
        features += _get_contour_features(levels)
    return features


def _get_contour_features(levels: str) -> Iterator[str]:
    if len(set(levels)) == 1:
        yield from (f"{register}_tone" for register in _REGISTERS.get(levels[0], ("mid",)))
        return
    for before, after in pairwise(levels):
        if before != after:
            yield "rising_tone" if before < after else "falling_tone"
    yield from (f"starts_{register}" for register in _REGISTERS.get(levels[0], ()))
    yield from (f"ends_{register}" for register in _REGISTERS.get(levels[-1], ()))


def add_mark(symbol: str, mark: str) -> str:
    """Return `symbol` with a prosodic `mark` in its usual position: `ˈaː`, `áː`, `aː˥`."""
    if mark in NUCLEUS_PREFIXES:
        return mark + symbol
    if mark[0] in LEVEL_MARKS:
        return symbol + mark
    return re.sub(r"^[ˈˌꜛꜜ]*.[\u0300-\u035b]*", lambda base: base[0] + mark, symbol)


def is_nucleus(table: Table, symbol: str, values: str) -> bool:
    """Whether `values` are syllabic; in a table with no such feature, whether `symbol` is."""
    syllabic = next(filter(SYLLABIC_NAME.fullmatch, table.features), None)
    if syllabic is None:
        return compute_skeleton(symbol)[:1] in VOWEL_LETTERS
    return values[table.column[syllabic]] == "+"


def list_equivalent_spellings(table: Table) -> Iterator[tuple[str, int]]:
    """Yield other spellings of marked segments with their rows: `ˈa` for `á`, or `a˥` and `a⁵`."""
    groups = _EQUIVALENT_TONES if has_tone(table.features) else [["ˈ", ACUTE]]
    for group in groups:
        (feature,) = get_marked_features(group[0], tonal=True)
        marks = [mark for mark in group if mark not in table.row]
        for row in iterate_rows(table.having.get(Spec("+", feature), 0)):
            bare, own = split_prosody(decompose(table.segments[row]))
            stress = "" if feature == "stress" else own[:1] * (own[:1] in STRESS_FEATURES)
            if bare and own.removeprefix(stress) in marks:
                yield from ((stress + decompose(add_mark(bare, mark)), row) for mark in marks)


def list_common_marks(text: str) -> tuple[list[str], list[str]]:
    """Return the stress marks and the tone marks, those that `text` prefers first.

    An acute is in both lists. Of marks with the same features, a table keeps the first.
    """
    stress = ["ˈ", ACUTE, "ˌ"] if "ˈ" in text else [ACUTE, "ˈ", "ˌ"]
    levels = sorted(set(re.findall(f"[{LEVEL_MARKS}]{{1,3}}", text)))
    return stress, [*levels, ACUTE, *"\u0300\u0304\u030c\u0302"]


def get_movable_marks(features: Collection[str], segments: Collection[str]) -> str:
    """Return the marks that stand for `features` apart from their nucleus, and are no segments."""
    marks = "".join(mark for mark, feature in STRESS_FEATURES.items() if feature in features)
    marks += ("ꜛꜜ" + LEVEL_MARKS) * has_tone(features)
    own = "".join(segment for segment in segments if not segment.strip(marks))
    return "".join(mark for mark in marks if mark not in own)


def attach_marks(text: str, marks: str, vowels: str = VOWEL_LETTERS) -> str:
    """Move each of `marks` to its nucleus: `ˈkan` becomes `kˈan`, and `kan˥` becomes `ka˥n`.

    A newline or a NUL ends a word, and a space does not. `vowels` are the letters that are nuclei.
    """
    if present := "".join(mark for mark in marks if mark in text):
        modifiers = "".join(sorted(filter(is_mark, set(text))))
        for pattern, replacement in _compile_moves(present, vowels, modifiers):
            text = pattern.sub(replacement, text)
    return text


def find_marked_onsets(text: str, marks: str) -> set[str] | None:
    """Return the onsets that `marks` delimit inside words, or None if all stand at their nuclei."""
    text = text.replace(" ", "")
    if attach_marks(text, marks) == text:
        return None
    nucleus = _build_patterns(VOWEL_LETTERS, "".join(sorted(filter(is_mark, set(text)))))[1]
    return set(re.findall(rf"(?<=.)[{marks}]((?:(?!{nucleus})[^\n{marks}])++)(?=.)", text))


def _build_patterns(vowels: str, modifiers: str) -> tuple[str, str]:
    """Return regular expressions for a modifier, and for the first character of a nucleus."""
    modifier = f"[{re.escape(modifiers)}:]"
    vowel = f"[{re.escape(vowels)}]" if vowels else "(?!)"
    return modifier, (
        rf"(?:{vowel}(?!{modifier}{{0,8}}[{_NON_SYLLABIC_MARKS}])"
        rf"|(?!{modifier})\S(?={modifier}{{0,8}}[{_SYLLABIC_MARKS}]))"
    )


@lru_cache(maxsize=256)
def _compile_moves(marks: str, vowels: str, modifiers: str) -> list[tuple[re.Pattern[str], str]]:
    modifier, nucleus = _build_patterns(vowels, modifiers)
    moves = []
    if prefixes := "".join(mark for mark in marks if mark in NUCLEUS_PREFIXES):
        onset = rf"(?:(?!{nucleus})[^\n\0{prefixes}])*+"
        moves.append((rf"([{prefixes}]{{1,2}}) *+({onset})(?={nucleus})", r"\2\1"))
    if levels := "".join(mark for mark in marks if mark in LEVEL_MARKS):
        coda = rf"(?:(?!{nucleus})[^\n\0{levels}])*+"
        moves.append((rf" (?=[{levels}])", ""))
        # Word accents stand before the word, as in Swedish `²andɛn`.
        initial = rf"(?<![^\n\0])([{levels}]++) *+({coda}{nucleus}{modifier}*+)"
        moves.append((initial, r"\2\1"))
        moves.append((rf"({nucleus}{modifier}*+)({coda})([{levels}]+)", r"\1\3\2"))
    return [(re.compile(pattern), replacement) for pattern, replacement in moves]


def strip_marks(text: str, kinds: Collection[str]) -> str:
    """Remove the marks of `kinds`, which are `stress` and `tone`, from the text of a corpus."""
    text = decompose(text)
    marks = "".join(STRESS_FEATURES) * ("stress" in kinds) + TONE_MARKS * ("tone" in kinds)
    if "stress" in kinds and "features.tone" not in find_required_modules(text):
        marks += ACUTE
    return normalize(text.translate(dict.fromkeys(map(ord, marks))))
