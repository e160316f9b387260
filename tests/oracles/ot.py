"""Optimality Theory by brute force: list the candidates, count violations, keep the minima.

It shares no code with the engine. A string is a list of table rows, and its morpheme boundaries
are a set of gaps.
"""

from itertools import pairwise, product

from mdlc.model.bundle import Bundle, Mark, Maybe, Star
from mdlc.model.constraint import IDENT_FEATURES, Faith, Phonotactic
from mdlc.model.form import BOUNDARY, segment_form, segment_row


def is_member(table, row, bundle):
    return all(table.rows[row][table.features.index(f)] == sign for sign, f in bundle.specs)


def find_match_ends(table, pattern, string, boundaries, start):
    """Return the gaps at which the matches of `pattern` from gap `start` end."""
    gaps = {start}
    for item in pattern:
        if isinstance(item, Bundle):
            gaps = {g + 1 for g in gaps if g < len(string) and is_member(table, string[g], item)}
        elif isinstance(item, Star):
            for gap in range(len(string)):
                if gap in gaps and is_member(table, string[gap], item.bundle):
                    gaps = gaps | {gap + 1}
        elif isinstance(item, Mark):
            if item is Mark.SYLLABLE:
                gaps &= find_syllable_edges(table, string, boundaries)
            else:
                gaps &= {0, len(string)} if item is Mark.EDGE else boundaries
        else:
            alternatives = ((), item.items) if isinstance(item, Maybe) else item.alternatives
            gaps = {
                e
                for g in gaps
                for alternative in alternatives
                for e in find_match_ends(table, alternative, string, boundaries, g)
            }
    return gaps


def find_syllable_edges(table, string, boundaries):
    """Each nucleus but the first takes the longest onset that the pattern allows."""
    nucleus, onset = table.syllables.nucleus, table.syllables.onset
    nuclei = [index for index, row in enumerate(string) if is_member(table, row, nucleus)]
    edges = {0, len(string)}
    for previous, index in pairwise(nuclei):
        starts = range(previous + 1, index)
        allowed = (
            gap for gap in starts if index in find_match_ends(table, onset, string, boundaries, gap)
        )
        edges.add(next(allowed, index))
    return edges


def find_all_match_ends(table, pattern, string, boundaries):
    return {
        e
        for g in range(len(string) + 1)
        for e in find_match_ends(table, pattern, string, boundaries, g)
    }


def split_boundaries(form):
    string, boundaries = [], set()
    for symbol in form:
        if symbol == BOUNDARY:
            boundaries.add(len(string))
        else:
            string.append(segment_row(symbol))
    return string, boundaries


def generate_candidates(table, gen, string, boundaries, max_insertions):
    """Yield (output, boundaries, edits); an edit is (gap, source or None, result or None)."""
    rows = range(len(table.segments))

    def extend_candidate(gap, output, output_boundaries, edits, remaining):
        if gap in boundaries:
            output_boundaries |= {len(output)}
        for count in range(remaining + 1 if gen.insert else 1):
            for inserted in product(rows, repeat=count):
                extended_output, extended_edits = (
                    output + inserted,
                    edits + tuple((gap, None, row) for row in inserted),
                )
                if gap == len(string):
                    yield extended_output, output_boundaries, extended_edits
                    continue
                source = string[gap]
                others = [row for row in rows if row != source and gen.substitute]
                for result in [source, *others, *[None] * gen.delete]:
                    written = () if result is None else (result,)
                    edit = () if result == source else ((gap, source, result),)
                    yield from extend_candidate(
                        gap + 1,
                        extended_output + written,
                        output_boundaries,
                        extended_edits + edit,
                        remaining - count,
                    )

    return extend_candidate(0, (), frozenset(), (), max_insertions)


def violates_clause(table, clause, string, boundaries, edit):
    gap, source, result = edit
    if (clause.source is None) != (source is None) or (clause.result is None) != (result is None):
        return False
    return (
        (source is None or is_member(table, source, clause.source))
        and (result is None or is_member(table, result, clause.result) != clause.outside)
        and gap in find_all_match_ends(table, clause.left, string, boundaries)
        and bool(
            find_match_ends(table, clause.right, string, boundaries, gap + (source is not None))
        )
    )


def count_violations(table, constraint, string, boundaries, candidate):
    output, output_boundaries, edits = candidate
    if isinstance(constraint, Faith):
        return len(edits)
    if constraint == IDENT_FEATURES:
        pairs = [(table.rows[a], table.rows[b]) for _, a, b in edits if None not in (a, b)]
        return sum(x != y for pair in pairs for x, y in zip(*pair, strict=True))
    return sum(
        len(find_all_match_ends(table, clause.pattern, output, output_boundaries))
        if isinstance(clause, Phonotactic)
        else sum(violates_clause(table, clause, string, boundaries, edit) for edit in edits)
        for clause in (
            [constraint] if isinstance(constraint, Phonotactic) else constraint.clauses()
        )
    )


def find_optimum(table, ranking, underlying, max_insertions):
    """Return the winners with at most `max_insertions` insertions, and their violations."""
    string, boundaries = split_boundaries(underlying)
    candidates, minimum = (
        list(generate_candidates(table, ranking.gen, string, boundaries, max_insertions)),
        [],
    )
    for constraint in ranking.constraints:
        marks = [count_violations(table, constraint, string, boundaries, c) for c in candidates]
        minimum.append(min(marks))
        candidates = [c for c, count in zip(candidates, marks, strict=True) if count == minimum[-1]]
    return sorted({"".join(map(segment_form, output)) for output, _, _ in candidates}), tuple(
        minimum
    )
