"""Letters that are common in ordinary spelling and rare in the IPA."""

import re

from mdlc.text.symbols import decompose, normalize

USUAL_VALUES = {
    "ä": "æ",
    "ö": "ø",
    "ü": "y",
    "ë": "ə",
    "ï": "ɨ",
    "ÿ": "i",
    "å": "o",
    "ů": "uː",
    "ő": "øː",
    "ű": "yː",
    "ă": "ə",
    "ą": "ɔ̃",
    "ę": "ɛ̃",
    "ẹ": "ɛ",
    "ọ": "ɔ",
    "ị": "ɪ",
    "ụ": "ʊ",
    "ṣ": "ʃ",
    "ı": "ɯ",
    "ñ": "ɲ",
    "ń": "ɲ",
    "ň": "ɲ",
    "č": "tʃ",
    "š": "ʃ",
    "ž": "ʒ",
    "ǰ": "dʒ",
    "ř": "r̝",
    "ť": "c",
    "ď": "ɟ",
    "ľ": "ʎ",
    "ć": "tɕ",
    "ś": "ɕ",
    "ź": "ʑ",
    "ż": "ʐ",
    "ş": "ʃ",
    "ș": "ʃ",
    "ț": "ts",
    "ğ": "ɣ",
    "đ": "dʑ",
    "þ": "θ",
    "ß": "s",
}
"""Each letter with a value that it has in some language, as an example for a profile."""

_SPELLING_LETTER = re.compile("|".join(map(decompose, USUAL_VALUES)))


def is_spelling_letter(symbol: str) -> bool:
    """Whether `symbol` begins with such a letter, apart from a stress mark."""
    return _find_letter(symbol) is not None


def advise_on_spelling_letter(symbol: str, is_ipa_symbol: bool) -> str:
    letter = _find_letter(symbol) or symbol
    remedy = (
        "this is a letter of ordinary spelling: convert the corpus to IPA with `mdlc convert "
        f"--profile profile.tsv`, where the profile has a row such as `{letter}`, tab, "
        f"`{USUAL_VALUES[letter]}` under the headings `Grapheme` and `IPA`"
    )
    return f"{remedy}. If it is IPA, add `--keep {symbol}`" if is_ipa_symbol else remedy


def _find_letter(symbol: str) -> str | None:
    found = _SPELLING_LETTER.match(decompose(symbol).lstrip("ˈˌ"))
    return found and normalize(found[0])
