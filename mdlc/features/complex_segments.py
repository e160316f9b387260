"""The IPA values of segments that are written with several letters.

These are diphthongs, affricates, clicks with an accompaniment, and prenasalized and doubly
articulated consonants. A segment is given as the set of its features that are `+`.
"""

from collections.abc import Sequence

from mdlc.features.place import ARTICULATORS

type Features = frozenset[str]

_PLACE = ARTICULATORS | {"anterior", "distributed", "labiodental", "retroflex", "high", "back"}
_VOWEL_QUALITY = frozenset({"high", "low", "back", "round", "tense", "central"})
_WHOLE_NUCLEUS = frozenset({"long", "half_long", "nasal", "retroflex"})


def combine_letters(parts: Sequence[Features], tied: bool) -> Features | None:
    """Return the segment that consists of `parts`, or None if they cannot be one segment."""
    if any("syllabic" in part for part in parts) and all(map(_is_vocoid, parts)):
        return _combine_vocoids(parts)
    combined: Features | None = parts[-1]
    for part in reversed(parts[:-1]):
        combined = combined and _combine_consonants(part, combined, tied)
    return combined


def _is_vocoid(part: Features) -> bool:
    return "sonorant" in part and "consonantal" not in part


def _combine_vocoids(parts: Sequence[Features]) -> Features:
    """The first syllabic part gives the values; its neighbours are glides."""
    head = next(index for index, part in enumerate(parts) if "syllabic" in part)
    features = set(parts[head]).union(*(part & _WHOLE_NUCLEUS for part in parts))
    for name, glides in (("onglide", parts[:head]), ("offglide", parts[head + 1 :])):
        if glides:
            features |= {name, *(f"{name}_{quality}" for quality in glides[0] & _VOWEL_QUALITY)}
        if len(glides) > 1:
            features.add("triphthong")
    return frozenset(features)


def _combine_consonants(first: Features, second: Features, tied: bool) -> Features | None:
    if "consonantal" not in first & second or "continuant" in first - second:
        return None
    if "click" in second:
        accompaniment = first & {"voice", "nasal"}
        return second | accompaniment | ({"uvular_closure"} if _is_uvular(first) else set())
    if "nasal" in first and "sonorant" not in second:
        return second | {"prenasalized"}
    if "sonorant" in first ^ second:
        return None
    homorganic = bool(first & second & ARTICULATORS)
    if "continuant" in second - first and (homorganic or tied):
        place = frozenset() if homorganic else first & _PLACE
        return second - {"continuant"} | {"delayed_release"} | place
    return first | second if tied and not homorganic else None


def _is_uvular(part: Features) -> bool:
    return {"dorsal", "back"} <= part and "high" not in part
