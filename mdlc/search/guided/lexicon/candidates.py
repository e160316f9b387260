"""A lexicon with more morphemes and transitions than will be kept."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain, count, pairwise

from mdlc.model.form import BOUNDARY, Form
from mdlc.model.graph import loop_in
from mdlc.model.lexicon import FINAL, Hmm, State, Tags
from mdlc.model.rule import Rule
from mdlc.search.guided.lexicon.slots import Path
from mdlc.search.guided.tuning import TUNING

START, END = "start", "end"
NEW = TUNING.candidate_price


@dataclass
class CandidateLexicon:
    """By state name, the morphemes and the successors, each with its price in parsing."""

    morphemes: dict[str, dict[Form, float]]
    successors: dict[str, dict[str, float]]
    tags: dict[Form, set[Tags]] = field(default_factory=dict)
    """The tagged versions that are offered wherever a form is offered."""

    @classmethod
    def from_hmm(cls, hmm: Hmm, prices: Iterable[float]) -> CandidateLexicon:
        """`prices` has one value for each option of `hmm`, in order."""
        names, price = [*(state.name for state in hmm.states), END], iter(prices)
        lexicon = cls({}, {START: {names[index]: next(price) for index in hmm.initial}})
        for state in hmm.states:
            lexicon.morphemes[state.name] = dict(zip(state.morphemes, price, strict=False))
            lexicon.successors[state.name] = {names[i]: next(price) for i in state.successors}
            for form, tags in zip(state.morphemes, state.tags, strict=False):
                if tags:
                    lexicon.tags.setdefault(form, set()).add(tags)
        return lexicon

    def copy(self) -> CandidateLexicon:
        return CandidateLexicon(
            {name: dict(prices) for name, prices in self.morphemes.items()},
            {name: dict(prices) for name, prices in self.successors.items()},
            {form: set(versions) for form, versions in self.tags.items()},
        )

    def add_morphemes(self, state: str, forms: Iterable[Form]) -> None:
        prices = self.morphemes[state]
        prices.update({clean: NEW for form in forms if (clean := clean_form(form)) not in prices})

    def add_transition(self, state: str, successor: str, price: float = NEW / 2) -> None:
        self.successors[state].setdefault(successor, price)

    def add_paths(self, paths: Iterable[Path], price: float = 0.0) -> None:
        """Offer what `paths` use and this lexicon lacks: morphemes at `price`, transitions free."""
        paths = list(paths)
        for state, form in dict.fromkeys(chain.from_iterable(paths)):
            self.morphemes.setdefault(state, {}).setdefault(clean_form(form), price)
        for states in dict.fromkeys(tuple([state for state, _ in path]) for path in paths):
            for state, successor in pairwise([START, *states, END]):
                self.successors.setdefault(state, {}).setdefault(successor, 0.0)

    def add_state(self) -> str:
        name = next(name for number in count(1) if (name := f"q{number}") not in self.morphemes)
        self.morphemes[name], self.successors[name] = {}, {}
        return name

    def list_predecessors(self, state: str) -> list[str]:
        return [name for name, successors in self.successors.items() if state in successors]

    def share_morphemes(self, states: list[str]) -> None:
        """Offer each of `states` the morphemes of the others."""
        forms = [form for name in states for form in self.morphemes[name] if form]
        for name in states if len(states) > 1 else ():
            self.add_morphemes(name, forms)

    def rename_tags(self, names: Mapping[str, str | None]) -> None:
        """Replace each tag among the keys of `names` by its value, or remove it for None."""
        for form, versions in self.tags.items():
            renamed = (filter(None, [names.get(tag, tag) for tag in tags]) for tags in versions)
            self.tags[form] = set(map(tuple, renamed)) - {()}

    def remove_empty_loops(self) -> CandidateLexicon:
        """Return a lexicon of the same words in which no loop has only empty morphemes.

        Such a loop gives every word too many derivations of nearly equal price to list.
        """
        empty = {n: self.successors[n] for n, forms in self.morphemes.items() if "" in forms}
        if not (loop := loop_in(empty)):
            return self
        lexicon, state = self.copy(), loop[0]
        empty_price = lexicon.morphemes[state].pop("")
        for name in self.list_predecessors(state):
            for successor, exit_price in self.successors[state].items():
                price = self.successors[name][state] + empty_price + exit_price
                if (name, successor) != (START, END):
                    lexicon.add_transition(name, successor, price)
        if not lexicon.morphemes[state]:
            del lexicon.morphemes[state], lexicon.successors[state]
            for name in lexicon.list_predecessors(state):
                del lexicon.successors[name][state]
        return lexicon.remove_empty_loops()

    def build_hmm(self) -> tuple[Hmm, list[float]]:
        """Return the HMM, and the price of each of its options."""
        indices = {name: index for index, name in enumerate(self.morphemes)} | {END: FINAL}
        prices, states = list(self.successors[START].values()), []
        for name, forms in self.morphemes.items():
            tagged = [
                (form, tags)
                for form, versions in self.tags.items()
                if form in forms
                for tags in sorted(versions)
            ]
            successors = self.successors[name]
            prices += [*forms.values(), *(forms[form] + len(tags) for form, tags in tagged)]
            prices += successors.values()
            states.append(
                State(
                    name,
                    (*forms, *(form for form, _ in tagged)),
                    tuple(map(indices.__getitem__, successors)),
                    tags=((),) * len(forms) + tuple(tags for _, tags in tagged) if tagged else (),
                )
            )
        return Hmm(tuple(map(indices.__getitem__, self.successors[START])), tuple(states)), prices


def build_path_hmm(paths: Iterable[Path], tags: dict[Form, set[Tags]] | None = None) -> Hmm:
    """Return the smallest HMM that has `paths`, and the versions of their forms in `tags`."""
    lexicon = CandidateLexicon({}, {}, tags or {})
    lexicon.add_paths(paths)
    return lexicon.build_hmm()[0]


def list_exception_versions(rules: Iterable[Rule]) -> set[Tags]:
    """Return the tags that exempt a morpheme from one of `rules`, or from all."""
    tags = tuple(tag for rule in rules if (tag := rule.exception_tag))
    return {tags, *((tag,) for tag in tags)} - {()}


def clean_form(form: Form) -> Form:
    """Remove the empty parts that cutting or rewriting leaves in a composite entry."""
    return BOUNDARY.join(filter(None, form.split(BOUNDARY))) if BOUNDARY in form else form
