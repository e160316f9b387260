"""The code of the tags that rules refer to, which is the same under every setting of `bits`.

It is a layer over a coded HMM and its rules, and is empty if no morpheme has such a tag. Every
other tag is a gloss, and costs nothing.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import floor

from mdlc.encoding.arithmetic import BitString, Decoder, Encoder
from mdlc.encoding.coder import BitCounter, Coder
from mdlc.encoding.errors import DamageError
from mdlc.encoding.tag_numbers import list_mentioned_tags
from mdlc.model.lexicon import Hmm, Lexicon, Tags
from mdlc.model.rule import Rules


def count_tag_bits(lexicon: Lexicon, rules: Rules) -> int:
    """Return what tags add to the bits of `lexicon`, rounded up to a whole number."""
    entry_tags = list_entry_tags(lexicon)
    if not any(carriers := _find_carriers(entry_tags, rules)):
        return 0
    _code_carriers(counter := BitCounter(), len(entry_tags), carriers)
    return floor(counter.bits + 1e-6) + 1


def encode_tags(lexicon: Lexicon, rules: Rules) -> BitString:
    encoder, entry_tags = Encoder(), list_entry_tags(lexicon)
    if length := count_tag_bits(lexicon, rules):
        _code_carriers(encoder, len(entry_tags), _find_carriers(entry_tags, rules))
    return BitString(encoder.finish().data.ljust((length + 7) // 8, b"\0"), length)


def decode_tags(
    string: BitString, lexicon: Lexicon, rules: Rules, glosses: Sequence[Tags]
) -> Lexicon:
    """Return `lexicon` with its tags. `glosses` is empty, or ordered as by `list_entry_tags`."""
    if not string.length and not glosses:
        return lexicon
    if not isinstance(lexicon, Hmm):
        raise DamageError("a word list has tags")
    entries = _sort_entries(lexicon)
    if len(glosses) not in (0, len(entries)):
        raise DamageError("the glosses do not match the morphemes")
    entry_tags, tags = list(glosses or [()] * len(entries)), list_rule_tags(rules)
    if string.length:
        carriers = _code_carriers(Decoder(string), len(entries), [[]] * len(tags))
        for tag, indices in zip(tags, carriers, strict=True):
            for index in indices:
                if tag is None:
                    raise DamageError("a rule with no name has an exception")
                entry_tags[index] += (tag,)
    by_entry = dict(zip(entries, entry_tags, strict=True))
    states = []
    for number, state in enumerate(lexicon.states):
        state_tags = tuple(by_entry[number, index] for index in range(len(state.morphemes)))
        states.append(replace(state, tags=state_tags if any(state_tags) else ()))
    return Hmm(lexicon.initial, tuple(states))


def list_rule_tags(rules: Rules) -> list[str | None]:
    """Return each tag that `rules` mention, and then each rule's exception tag."""
    return [*list_mentioned_tags(rules), *(rule.exception_tag for rule in rules)]


def list_entry_tags(lexicon: Lexicon) -> list[Tags]:
    """Return the tags of all morphemes in a canonical order, or nothing if none has a tag."""
    if not isinstance(lexicon, Hmm) or not any(state.tags for state in lexicon.states):
        return []
    tags = [state.tags for state in lexicon.states]
    return [tags[state][index] if tags[state] else () for state, index in _sort_entries(lexicon)]


def _sort_entries(hmm: Hmm) -> list[tuple[int, int]]:
    """Return each (state, index of a morpheme), by state and then stably by form."""
    return [
        (number, index)
        for number, state in enumerate(hmm.states)
        for index in sorted(range(len(state.morphemes)), key=state.morphemes.__getitem__)
    ]


def _find_carriers(entry_tags: Sequence[Tags], rules: Rules) -> list[list[int]]:
    tagged = [(index, tags) for index, tags in enumerate(entry_tags) if tags]
    return [[index for index, tags in tagged if tag in tags] for tag in list_rule_tags(rules)]


def _code_carriers(
    coder: Coder, entry_count: int, carriers: Sequence[Sequence[int]]
) -> list[list[int]]:
    """Code, for each tag, how many morphemes carry it and which."""
    coded = []
    for indices in carriers:
        if (size := coder.code_gamma(len(indices) + 1) - 1) > entry_count:
            raise DamageError("a tag has more carriers than there are morphemes")
        coded.append(coder.code_combination(range(entry_count), size, indices))
    return coded
