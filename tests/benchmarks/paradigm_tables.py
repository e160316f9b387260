"""A generated language as a problem set, in the layout that `textbook.py` reads."""

import json
from collections import defaultdict
from itertools import islice, product

from mdlc.corpus.writers import format_table
from mdlc.model.form import BOUNDARY
from tests.benchmarks.evidence import get_surface, join_path
from tests.benchmarks.rewriting import EXEMPT, derive_surfaces, remove_markers

MAX_STEM_CANDIDATES = 256


def build_problem_files(language):
    """Return `paradigms.csv` and `key.json`. A cell is one combination of affixes."""
    table, states = language.grammar.table, language.grammar.lexicon.states
    by_stem, cells = defaultdict(list), {}
    for path, history in language.observed:
        (position,) = (i for i, (state, _) in enumerate(path) if states[state].name[:4] == "stem")
        # The stem's state is part of the cell, as each inflection class has its own affixes.
        cell = cells.setdefault(
            (path[:position], path[position][0], path[position + 1 :]), len(cells)
        )
        by_stem[path[position]].append((cell, path, position, history))
    rows = [["lexeme", *(f"cell{cell + 1}" for cell in cells.values())]]
    stems = {}
    for number, observations in enumerate(by_stem.values(), 1):
        forms = defaultdict(dict)
        for cell, _, _, history in observations:
            forms[cell][table.spell(get_surface(history))] = None
        rows.append([f"w{number}", *(", ".join(forms[cell]) for cell in cells.values())])
        stems[f"w{number}"] = list(map(table.spell, list_valid_stems(language, observations)))
    return {
        "paradigms.csv": format_table(rows, ","),
        "key.json": [json.dumps({"stems": stems}, ensure_ascii=False)],
    }


def list_valid_stems(language, observations):
    """Return the true stem, then the others that derive the same forms by the true rules.

    The candidates are the stem's shapes in all derivations, and mixtures of equally long shapes.
    """
    table, rules = language.grammar.table, language.grammar.phonology
    shapes = dict.fromkeys(
        stage.split(BOUNDARY)[position]
        for *_, position, history in observations
        for stage in history
    )
    candidates = dict(shapes)
    for length in dict.fromkeys(map(len, shapes)):
        columns = zip(*(shape for shape in shapes if len(shape) == length), strict=True)
        mixtures = map("".join, product(*map(dict.fromkeys, columns)))
        candidates |= dict.fromkeys(islice(mixtures, MAX_STEM_CANDIDATES))

    def derives_forms(stem):
        for _, path, position, history in observations:
            changed = (*path[:position], (None, stem), *path[position + 1 :])
            if get_surface(history) not in derive_surfaces(table, rules, join_path(changed)):
                return False
        return True

    return [
        remove_markers(stem) for stem in candidates if stem.lstrip(EXEMPT) and derives_forms(stem)
    ]
