"""From the syntax of lexicons to HMMs and word lists."""

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import islice

from mdlc.corpus.segmenter import get_segmenter
from mdlc.features.tables import group_identical_rows
from mdlc.language.semantics.changes import reject_identical_segments
from mdlc.language.syntax.morphemes import TAG_HINT, read_morphemes, split_tags
from mdlc.language.syntax.source import Node
from mdlc.language.syntax.tokens import (
    DASHES,
    NOTHING,
    NULL_SIGNS,
    get_name,
    iterate_pieces,
    list_piece_texts,
    unquote_word,
)
from mdlc.model.form import BOUNDARY, Form, segment_row
from mdlc.model.lexicon import FINAL, Entry, Hmm, Morpheme, State, Tags, WordList
from mdlc.model.table import Table
from mdlc.text.hints import suggest_name


def resolve_hmm(node: Node, table: Table) -> Hmm:
    if not node.children:
        return Hmm()
    start, states = _collect_states(node)
    numbers = {name: number for number, name in enumerate(states)}
    return Hmm(
        _resolve_successors(start, numbers),
        tuple(_resolve_state(name, state, numbers, table) for name, state in states.items()),
    )


def _resolve_state(name: str, node: Node, numbers: dict[str, int], table: Table) -> State:
    forms, tags = _read_state_list(node, table)
    state = State(
        name,
        tuple(sorted(forms, key=bool)),
        _resolve_successors(node, numbers),
        node.children[0].span,
    )
    return state.replace_morphemes(map(Morpheme, forms, tags)) if any(tags) else state


def _collect_states(lexicon: Node) -> tuple[Node, dict[str, Node]]:
    """`start`, and the other states by name."""
    states: dict[str | None, Node] = {}
    for state in lexicon.children:
        name = state.children[0]
        if name.text == "end":
            raise name.error("`end` only closes a word", "give this state another name")
        if name.text == "start" and (morphemes := state.find("LIST")):
            raise morphemes.error(
                "`start` lists no morphemes", "put them in a state of their own: `start -> stem`"
            )
        key = None if name.text == "start" else get_name(name)
        if (first := states.setdefault(key, state)) is not state:
            raise name.error(
                f"state `{get_name(name)}` is already listed at {first.line}",
                "merge the two; successors are separated by commas",
            )
    if None not in states:
        first = lexicon.children[0].children[0]
        hint = (
            f"add `start -> {first.text}`"
            if lexicon.children[0].find("LIST")
            else "call it `start`"
        )
        raise first.error("this lexicon has no `start`", hint)
    return states[None], {name: state for name, state in states.items() if name is not None}


def _resolve_successors(state: Node, numbers: dict[str, int]) -> tuple[int, ...]:
    successors: dict[int, None] = {}
    for node in ((arrow := state.find("successors")) and arrow.children) or ():
        name = get_name(node)
        if node.text == "start":
            raise node.error(
                "nothing leads back to `start`", "for a loop, name the states after it"
            )
        if node.text != "end" and name not in numbers:
            raise node.error(f"unknown state `{name}`", suggest_name(name, [*numbers, "end"]))
        number = FINAL if node.text == "end" else numbers[name]
        if number in successors:
            raise node.error(f"successor `{name}` is listed twice", "delete one")
        successors[number] = None
    return tuple(successors)


def _read_state_list(state: Node, table: Table) -> tuple[list[Form], list[Tags]]:
    name, block = state.children[0], state.find("LIST")
    if block is None or not (words := list_piece_texts(block)):
        raise name.error(
            f"state `{get_name(name)}` has no morphemes",
            f"list them in braces; the empty morpheme is `0`: `{name.text} {{ 0 }}`",
        )
    forms, tags = _read_words(block, words, range(len(words)), table)
    keys = list(zip(forms, map(frozenset, tags), strict=True)) if any(tags) else forms
    _reject_repeats(block, keys, range(len(words)), "morpheme", "delete one")
    return forms, tags


def _get_piece(block: Node, index: int) -> Node:
    return next(islice(iterate_pieces(block), index, None))


def _read_forms(block: Node, words: list[str], indices: Sequence[int], table: Table) -> list[Form]:
    forms, tag_lists = _read_words(block, words, indices, table)
    for form, tags, index in zip(forms, tag_lists, indices, strict=True):
        if tags or BOUNDARY in form:
            raise _get_piece(block, index).error(
                f"a `wordlist` has no {'tags' if tags else 'composite entries'}",
                "list the morphemes in the states of a `lexicon`",
            )
    return forms


def _read_words(
    block: Node, words: list[str], indices: Sequence[int], table: Table
) -> tuple[list[Form], list[Tags]]:
    """Read some words of a list; `indices` says which of its pieces they are."""
    segmenter = get_segmenter(table)
    forms, tags = read_morphemes(words, table)
    if None in forms:
        index = forms.index(None)
        node, text = _get_piece(block, indices[index]), unquote_word(split_tags(words[index])[0])
        if text in ("->", "→"):
            raise block.part("{", 0, 1).error(
                "this `{` is never closed", "add `}` before the arrow"
            )
        if text in NULL_SIGNS:
            raise node.error(f"`{text}` is not a segment", "the empty morpheme is `0` or `∅`")
        if (bare := text.strip(DASHES + "/+;")) and segmenter.split_all([bare])[0]:
            raise node.error(f"`{text}` holds a mark that is not a segment", f"write `{bare}`")
        if "<" in text and "<" not in segmenter.characters:
            raise node.error("these tags are malformed, or follow no morpheme", TAG_HINT)
        span = node.part("WORD", node.text.find(text[0]), len(node.text)).span
        for part in text.split("+"):
            if part.strip() in ("", *NOTHING):
                raise node.error(f"a part of `{text}` is empty", "write `+` between two parts")
            segmenter.split(part, span)
        segmenter.split(text, span)
    return [form for form in forms if form is not None], tags


def _reject_repeats(
    block: Node, forms: Sequence[Hashable], indices: Sequence[int], what: str, hint: str
) -> None:
    if len(set(forms)) < len(forms):
        seen: dict[Hashable, int] = {}
        for form, index in zip(forms, indices, strict=True):
            if (first := seen.setdefault(form, index)) != index:
                node, earlier = _get_piece(block, index), _get_piece(block, first).line
                raise node.error(f"{what} `{node.text}` is already listed at {earlier}", hint)


def resolve_wordlist(node: Node, table: Table) -> WordList:
    by, block = node.children
    if by.text not in ("features", "segments"):
        raise by.error(
            f"a word list cannot be spelled by `{by.text}`",
            suggest_name(by.text, ("features", "segments")),
        )
    words = list_piece_texts(block)
    stems, pointers, owners = _classify_entries(block, words)
    underlying = _read_forms(block, [words[index] for index in stems], stems, table)
    firsts = sorted({words[index]: index for index in reversed(pointers)}.values())
    suffixes = _read_forms(block, [words[index][1:] or "0" for index in firsts], firsts, table)
    for forms, indices in ((underlying, stems), (suffixes, firsts)):
        if "" in forms:
            raise _get_piece(block, indices[forms.index("")]).error(
                "a word list has no empty entries", "delete it; a UR is always an input by itself"
            )
        if by.text == "features" and group_identical_rows(table):
            _reject_identical_spellings(block, forms, indices, table)
    _reject_repeats(block, underlying, stems, "UR", "list it once, with all of its pointers")
    suffix = {words[index]: form for index, form in zip(firsts, suffixes, strict=True)}
    pointed: list[tuple[str, ...]] = [()] * len(stems)
    remaining = map(words.__getitem__, pointers)
    for owner, count in Counter(owners).items():
        pointed[owner] = tuple(islice(remaining, count))
    sets = {written: tuple(sorted({suffix[w] for w in written})) for written in set(pointed)}
    entries = map(Entry, underlying, map(sets.__getitem__, pointed))
    return WordList("features" if by.text == "features" else "segments", tuple(entries))


def _classify_entries(block: Node, words: list[str]) -> tuple[list[int], list[int], list[int]]:
    """Which pieces are URs, which are pointers, and for each pointer the number of its UR."""
    stems: list[int] = []
    pointers: list[int] = []
    owners: list[int] = []
    within = False
    for index, word in enumerate(words):
        if word == "{" and (not stems or stems[-1] != index - 1):
            raise _get_piece(block, index).error(
                "these pointers follow no UR", "write `katav{-t, -im}`"
            )
        if word in ("{", "}"):
            within = word == "{"
        elif not within:
            stems.append(index)
        elif word[0] in DASHES:
            pointers.append(index)
            owners.append(len(stems) - 1)
        else:
            raise _get_piece(block, index).error(
                "a pointer names a suffix, with a hyphen before it",
                f"write `-{word.rstrip(DASHES)}`",
            )
    return stems, pointers, owners


def _reject_identical_spellings(
    block: Node, forms: list[Form], indices: list[int], table: Table
) -> None:
    identical = group_identical_rows(table)
    for form, index in zip(forms, indices, strict=True):
        for row in map(segment_row, form):
            if table.rows[row] in identical:
                reject_identical_segments(
                    table, row, _get_piece(block, index).span, "`by features`"
                )
