"""Values of the model as JSON: each is an object with its type's name under `is`, and its fields.

Only the value types of `mdlc.model` and of the search can be read back.
"""

import pkgutil
from collections.abc import Mapping
from dataclasses import MISSING, fields, is_dataclass, replace
from enum import Enum
from functools import cache
from importlib import import_module
from typing import Any

from mdlc import model
from mdlc.model.grammar import Grammar
from mdlc.search.problem import Island, Scored
from mdlc.search.runtime.scheduler import Run

_FORMAT_1_FIELDS = {
    "Bundle": "specs name",
    "Edit": "source result outside left right",
    "Entry": "suffixes",
    "Gen": "insert delete substitute",
    "Hmm": "initial states",
    "Instance": "schema arguments",
    "Island": "notes best steps done",
    "Metric": "lexicon phonology data bits reserved suffixes",
    "Parameter": "name kind",
    "Ranking": "constraints gen schemata",
    "Rule": "left right optional direction name",
    "Run": "earlier_steps",
    "Table": "implies",
    "WordList": "entries",
}
"""These are always written. Any other field is omitted at its default, so that adding a field to
the model does not change the digest of a grammar that does not use it."""


@cache
def _get_types() -> dict[str, Any]:
    modules = pkgutil.iter_modules(model.__path__, "mdlc.model.")
    values = [value for module in modules for value in vars(import_module(module.name)).values()]
    types = [v for v in values if isinstance(v, type) and v.__module__.startswith("mdlc.model.")]
    return {
        kind.__name__: kind
        for kind in (*types, Island, Run, Scored)
        if is_dataclass(kind) or issubclass(kind, tuple | Enum)
    }


@cache
def _get_omitted_values(name: str) -> dict[str, Any]:
    """Map each stored field of a type to the value at which it is omitted, or to MISSING."""
    kind = _get_types()[name]
    if issubclass(kind, Enum):
        return {"value": MISSING}
    if is_dataclass(kind):
        defaults = {field.name: field.default for field in fields(kind) if field.name != "span"}
    else:
        defaults = dict.fromkeys(kind._fields, MISSING) | kind._field_defaults
    return defaults | dict.fromkeys(_FORMAT_1_FIELDS.get(name, "").split(), MISSING)


def serialize(value: Any, base: Grammar) -> Any:
    """Return `value` as JSON values. A grammar is stored as the parts that differ from `base`."""
    if value is None or isinstance(value, str | int | float):
        return value
    name = type(value).__name__
    if isinstance(value, Mapping):
        return {"is": "notes", "value": dict(value)}
    if isinstance(value, frozenset):
        return {"is": "set", "value": sorted((serialize(item, base) for item in value), key=repr)}
    if isinstance(value, tuple | list) and name not in _get_types():
        return [serialize(item, base) for item in value]
    if isinstance(value, Grammar):
        # Equality ignores the names of rules, which exception tags refer to.
        omitted = {part: getattr(base, part) for part in ("table", "lexicon", "metric")}
        omitted["phonology"] = MISSING
    else:
        omitted = _get_omitted_values(name)
    items = ((field, getattr(value, field)) for field in omitted)
    return {"is": name} | {k: serialize(v, base) for k, v in items if v != omitted[k]}


def deserialize(stored: Any, base: Grammar) -> Any:
    if isinstance(stored, list):
        return tuple(deserialize(item, base) for item in stored)
    if not isinstance(stored, dict):
        return stored
    if stored["is"] == "notes":
        return stored["value"]
    values = {name: deserialize(value, base) for name, value in stored.items() if name != "is"}
    match stored["is"]:
        case "set":
            return frozenset(values["value"])
        case "Grammar":
            return replace(base, **values)
    return _get_types()[stored["is"]](**values)
