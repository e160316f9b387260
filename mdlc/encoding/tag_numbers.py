"""A rule spells a tag as a number, in order of first mention. Like every name, a tag's is free."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from mdlc.encoding.errors import DamageError
from mdlc.model.bundle import Tag, map_atoms
from mdlc.model.rule import Environment, Rule, Rules


def list_mentioned_tags(rules: Rules) -> list[str]:
    return list(dict.fromkeys(tag for rule in rules for tag in rule.mentioned_tags))


def number_tags(rules: Rules) -> Rules:
    """Return `rules` with the tags that they mention renamed `1`, `2` and so on."""
    if not (names := list_mentioned_tags(rules)):
        return rules
    numbers = {name: str(number) for number, name in enumerate(names, 1)}
    return tuple(_rename_tags(rule, numbers) for rule in rules)


def restore_tag_names(rules: Rules, names: Sequence[str]) -> Rules:
    """Undo `number_tags`, given `list_mentioned_tags` of the original rules."""
    by_number = {str(number): name for number, name in enumerate(names, 1)}
    if list_mentioned_tags(rules) != list(by_number):
        raise DamageError("the names of tags do not match the rules")
    return tuple(_rename_tags(rule, by_number) for rule in rules)


def _rename_tags(rule: Rule, names: Mapping[str, str]) -> Rule:
    context, *unless = (
        Environment(
            *(
                map_atoms(side, lambda a: Tag(names[a.name]) if isinstance(a, Tag) else a)
                for side in sides
            )
        )
        for sides in ((rule.left, rule.right), *rule.unless)
    )
    required = None if rule.required_tag is None else names[rule.required_tag]
    return replace(
        rule, left=context.left, right=context.right, unless=tuple(unless), required_tag=required
    )
