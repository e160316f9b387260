"""Lists of names and spelling suggestions for error messages."""

from collections.abc import Iterable
lazy from difflib import get_close_matches


def format_names(names: Iterable[str], joiner: str = "and", max_names: int = 8) -> str:
    """Names for a message: `a`, `b` and `c`."""
    shown = [f"`{name}`" for name in names]
    if len(shown) > max_names:
        shown[max_names - 1 :] = [f"{len(shown) - max_names + 1:,} more"]
    return f" {joiner} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def find_nearest_name(name: str, known: Iterable[str]) -> str | None:
    folded = {other.casefold(): other for other in known}
    query = name.casefold()[:100]
    close = get_close_matches(query, folded, n=1) or [
        other
        for other in folded
        if min(len(other), len(query)) > 2 and (other.startswith(query) or query.startswith(other))
    ]
    return folded[close[0]] if close else None


def suggest_name(name: str, known: Iterable[str], otherwise: str = "") -> str:
    """The hint for an unknown name: the nearest known one, else `otherwise`, else all of them."""
    known = list(known)
    if (nearest := find_nearest_name(name, known)) is not None:
        return f"did you mean `{nearest}`?"
    return otherwise or f"choose from {format_names(known, max_names=30)}"
