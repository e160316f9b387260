"""Guesses at underlying forms for patterns without alternations, such as allophony."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import permutations

from mdlc.encoding.codes import get_code
from mdlc.model.constraint import Phonotactic
from mdlc.model.form import BOUNDARY, END, Form
from mdlc.model.lexicon import WordList
from mdlc.search.guided.constraints.phonotactics import Shape, compile_pattern
from mdlc.search.guided.constraints.proposals import Proposal, replace_entries
from mdlc.search.guided.constraints.ranking_search import RankingSearch
from mdlc.search.guided.edits import Edit, count_changed_features, describe_edit
from mdlc.search.guided.hypothesis import Hypothesis
from mdlc.search.guided.lexicon.slots import Entry, Path, join_path
from mdlc.search.guided.tuning import TUNING

_SEGMENT_BITS = 4
"""The estimated saving of one predicted segment."""

_MAX_CHANGED_FEATURES = 3
_MAX_CHECKED_WORDS = 8

type Sources = Mapping[Form, Form]
"""For each surface segment, the segment or empty string that would underlie it."""


def propose_predictable(search: RankingSearch, base: Hypothesis) -> Iterator[Proposal]:
    """Undo an edit wherever that yields a sequence which no word of the corpus has."""
    kinds = _list_edit_kinds(search, base)
    inputs = [
        [
            _join_replaced(base.paths[words[0]], entry, undone)
            for entry, words in base.words_by_entry.items()
            for index, segment in enumerate(entry[1])
            if segment in sources and (undone := _undo_edit(entry[1], index, sources))
        ]
        for sources in kinds
    ]

    def rank_kinds(width: int) -> list[int]:
        shapes = [Shape(width), Shape(width - 1, is_initial=True), Shape(width - 1, is_final=True)]
        counts = Counter(
            kind
            for kind, forms in enumerate(inputs)
            for form in forms
            if any(search.inducer.list_unattested(form, shape) for shape in shapes)
        )
        return [kind for kind, _ in counts.most_common(TUNING.max_edit_kinds)]

    for kind in dict.fromkeys(rank_kinds(2) + rank_kinds(3)):
        for pattern in search.find_phonotactics(inputs[kind], _SEGMENT_BITS):
            yield _undo_at_matches(search, base, kinds[kind], pattern.constraint)


def _undo_edit(form: Form, index: int, sources: Sources) -> Form:
    return form[:index] + sources[form[index]] + form[index + 1 :]


def _join_replaced(path: Path, entry: Entry, form: Form) -> Form:
    return "".join([form if other == entry else other[1] for other in path])


def _list_edit_kinds(search: RankingSearch, base: Hypothesis) -> list[Sources]:
    lexicon, gen = search.start.lexicon, search.gen
    segments = sorted({segment for _, form in base.words_by_entry for segment in form} - {BOUNDARY})
    edits = [Edit("", segment) for segment in segments if gen.insert]
    # Only these codes charge less for a lexicon with fewer distinct segments.
    is_by_segments = isinstance(lexicon, WordList) and lexicon.spelling == "segments"
    if gen.substitute and (is_by_segments or get_code(search.start.metric).is_adaptive):
        edits += [Edit(*pair) for pair in permutations(segments, 2)]
    kinds: dict[str, dict[Form, Form]] = defaultdict(dict)
    for edit in edits:
        if count_changed_features(search.table, edit) <= _MAX_CHANGED_FEATURES:
            kinds[describe_edit(search.table, edit)][edit.result] = edit.source
    return list(kinds.values())


def _undo_at_matches(
    search: RankingSearch, base: Hypothesis, sources: Sources, phonotactic: Phonotactic
) -> Proposal:
    """Undo an edit wherever that makes a new match of `phonotactic`."""
    expression = compile_pattern(search.table, phonotactic)

    def find_offset(word: int, entry: Entry, form: Form, index: int) -> int | None:
        """Return where the new match starts, relative to `index`; None if there is none."""
        path, undone = base.paths[word], _undo_edit(form, index, sources)
        before, after = (
            [m.start() for m in expression.finditer(END + _join_replaced(path, entry, each) + END)]
            for each in (form, undone)
        )
        if not undone or len(after) <= len(before):
            return None
        position = 1 + index + len(join_path(path[: path.index(entry)]))
        return max((start - position for start in after if start <= position), default=0)

    offsets = Counter(
        find_offset(words[0], entry, entry[1], index)
        for entry, words in base.words_by_entry.items()
        for index, segment in enumerate(entry[1])
        if segment in sources
    )
    del offsets[None]
    # A longer pattern has several gaps, and a ranking inserts in only one of them.
    has_one_gap = "" in sources.values() and len(phonotactic.pattern) > 2
    allowed = {offset for offset, _ in offsets.most_common(1 if has_one_gap else None)}
    forms: dict[Entry, Form] = {}
    for entry, words in base.words_by_entry.items():
        form, checked = entry[1], words[:_MAX_CHECKED_WORDS]
        for index in reversed(range(len(form))):
            if form[index] in sources and all(
                find_offset(word, entry, form, index) in allowed for word in checked
            ):
                forms[entry] = form = _undo_edit(form, index, sources)
    return replace_entries(base, forms)
