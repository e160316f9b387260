"""What differs between two grammars, in a few sentences."""

from collections.abc import Iterator

from mdlc.language.syntax.notation import print_constraint, print_rule
from mdlc.model.constraint import Ranking
from mdlc.model.grammar import Grammar
from mdlc.model.lexicon import Hmm, Lexicon, list_lexicon_forms
from mdlc.render.document import format_truncated
from mdlc.text.numbers import format_count

MAX_SHOWN_MORPHEMES = 6


def describe_changes(before: Grammar, after: Grammar) -> list[str]:
    return [*_describe_lexicon_changes(before, after), *_describe_phonology_changes(before, after)]


def _describe_lexicon_changes(before: Grammar, after: Grammar) -> Iterator[str]:
    if before.lexicon == after.lexicon:
        return
    was, now = _describe_size(before.lexicon), _describe_size(after.lexicon)
    yield (
        f"The lexicon went from {was} to {now}." if was != now else f"The lexicon still has {now}."
    )
    old, new = set(list_lexicon_forms(before.lexicon)), set(list_lexicon_forms(after.lexicon))
    for verb, forms in (("Added", new - old), ("Removed", old - new)):
        if ordered := sorted(forms - {""}, key=lambda form: (len(form), form)):
            spellings = [f"/{after.table.spell(form)}/" for form in ordered]
            yield f"{verb} {format_truncated(spellings, MAX_SHOWN_MORPHEMES)}."


def _describe_phonology_changes(before: Grammar, after: Grammar) -> Iterator[str]:
    old, new = _describe_members(before), _describe_members(after)
    ranked = isinstance(after.phonology, Ranking)
    kind = "constraint" if ranked else "rule"
    yield from (f"Added the {kind} {text}." for member, text in new.items() if member not in old)
    yield from (f"Removed the {kind} {text}." for member, text in old.items() if member not in new)
    kept = [member for member in new if member in old]
    if kept != [member for member in old if member in new]:
        order = (" >> " if ranked else ", then ").join(new[member] for member in kept)
        yield f"{'Reranked' if ranked else 'Reordered'}: {order}."


def _describe_members(grammar: Grammar) -> dict[object, str]:
    if isinstance(grammar.phonology, Ranking):
        return {each: print_constraint(each) for each in grammar.phonology.constraints}
    return {rule: print_rule(rule) for rule in grammar.phonology}


def _describe_size(lexicon: Lexicon) -> str:
    if isinstance(lexicon, Hmm):
        morphemes = sum(len(state.morphemes) for state in lexicon.states)
        return (
            f"{format_count(morphemes, 'morpheme')} in {format_count(len(lexicon.states), 'state')}"
        )
    suffixes = len(lexicon.suffixes)
    more = f" and {format_count(suffixes, 'suffix', 'suffixes')}" if suffixes else ""
    return format_count(len(lexicon.entries), "underlying form") + more
