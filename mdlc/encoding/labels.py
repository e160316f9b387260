"""The names of rules and tags, and glosses, which a message keeps as JSON and no score counts."""

import json
from collections.abc import Sequence
from dataclasses import replace

from mdlc.encoding.arithmetic import BitString
from mdlc.encoding.errors import DamageError
from mdlc.encoding.tag_numbers import list_mentioned_tags, restore_tag_names
from mdlc.encoding.tags import list_entry_tags, list_rule_tags
from mdlc.model.constraint import Ranking
from mdlc.model.grammar import Grammar, Phonology
from mdlc.model.lexicon import Tags


def encode_labels(grammar: Grammar) -> BitString:
    rule_tags = set(list_rule_tags(grammar.rules))
    names = [rule.name for rule in grammar.rules]
    glosses = [[t for t in tags if t not in rule_tags] for tags in list_entry_tags(grammar.lexicon)]
    labels: dict[str, Sequence[object]] = {
        "rules": names,
        "tags": list_mentioned_tags(grammar.rules),
        "glosses": glosses,
    }
    data = (
        json.dumps(labels, separators=(",", ":")).encode()
        if any(map(any, labels.values()))
        else b""
    )
    return BitString(data, 8 * len(data))


def decode_labels(string: BitString, phonology: Phonology) -> tuple[Phonology, list[Tags]]:
    """Return `phonology` with the names of its rules, and the glosses for `decode_tags`."""
    if not string.length:
        return phonology, []
    try:
        labels = json.loads(string.data)
        glosses = [tuple(map(str, tags)) for tags in labels["glosses"]]
        if isinstance(phonology, Ranking):
            return phonology, glosses
        rules = restore_tag_names(phonology, list(map(str, labels.get("tags", ()))))
        named = zip(rules, labels["rules"], strict=True)
        return tuple(
            replace(rule, name=str(name) if name else None) for rule, name in named
        ), glosses
    except ValueError, TypeError, KeyError, AttributeError, RecursionError:
        raise DamageError("its labels are not valid") from None
