"""Spelling a form with its stress marks before syllables, and its tone letters after them.

The table spells such marks on the nucleus (`ˈa`, `a˥`), and most corpora on the syllable.
"""

import re
from collections.abc import Mapping, Sequence
from functools import partial

from mdlc.model.form import BOUNDARY, END, Form

NUCLEUS_PREFIXES = "ˈˌꜛꜜ"
"""Marks that belong to the next nucleus."""
LEVEL_MARKS = "˥˦˧˨˩⁰¹²³⁴⁵⁶⁷⁸⁹"
"""Marks of tone that belong to the previous nucleus."""

_PREFIX_OFFSET, _SUFFIX_OFFSET = 0xF0000, 0x100000
"""Added to a segment's code point, these stand for its marks until the form is spelled."""


class MarkSpeller:
    def __init__(self, symbols: Mapping[Form, str], nuclei: Form, onsets: Sequence[Form]) -> None:
        """`onsets` are the clusters that begin a syllable inside a word, as one consonant does."""
        self._texts: dict[int, str] = {}
        prefixed, suffixed = [], []
        for segment, symbol in symbols.items():
            prefix = "".join(mark for mark in symbol if mark in NUCLEUS_PREFIXES)
            suffix = "".join(mark for mark in symbol if mark in LEVEL_MARKS)
            bare = "".join(letter for letter in symbol if letter not in prefix + suffix)
            self._texts[ord(segment)] = bare or symbol
            self._texts[ord(segment) + _PREFIX_OFFSET] = prefix
            self._texts[ord(segment) + _SUFFIX_OFFSET] = suffix
            prefixed += [segment] * bool(bare and prefix)
            suffixed += [segment] * bool(bare and suffix)
        nuclei += "".join(prefixed + suffixed)
        nucleus = _match_any(nuclei)
        consonant = _match_any("".join(sorted(set(symbols) - set(nuclei))))
        gap = f"{BOUNDARY}?"
        clusters = (gap.join(map(re.escape, onset)) for onset in onsets)
        onset = f"(?:(?:{'|'.join([*clusters, consonant])}){gap})?"
        consonants = f"(?:{consonant}|{BOUNDARY})*"
        self._prefix_site = re.compile(
            f"(?:(?<![^{END}]){consonants}|{onset})({_match_any(''.join(prefixed))})"
        )
        self._suffix_site = re.compile(
            f"({_match_any(''.join(suffixed))}){consonants}?(?={gap}(?:{onset}{nucleus}|{END}|\\Z))"
        )

    def spell(self, form: Form, boundary: str) -> str:
        """`form` may be several forms, each closed by `END`."""
        form = self._suffix_site.sub(partial(_insert_marks, _SUFFIX_OFFSET), form)
        form = self._prefix_site.sub(partial(_insert_marks, _PREFIX_OFFSET), form)
        return form.translate(self._texts).replace(BOUNDARY, boundary)


def _match_any(segments: Form) -> str:
    return f"[{re.escape(segments)}]" if segments else "(?!)"


def _insert_marks(offset: int, site: re.Match[str]) -> str:
    marks = chr(ord(site[1]) + offset)
    return marks + site[0] if offset == _PREFIX_OFFSET else site[0] + marks
