"""How a search is going, and what it found."""

from collections.abc import Sequence
from math import isinf

from mdlc.evaluate.explain import Example, Explanation
from mdlc.model.rule import Rule
from mdlc.render.document import (
    EMPTY,
    Document,
    Grid,
    Heading,
    Items,
    Paragraph,
    Styled,
    format_truncated,
    serialize_bits,
)
from mdlc.render.grammar import format_textbook
from mdlc.render.score import PARTS, build_part_rows
from mdlc.search.runtime.outcome import Learned, Progress
from mdlc.text.numbers import format_bits, format_count

MAX_NAMED_EXCEPTIONS = 12
"""Exceptions to one rule; JSON and reports list them all."""


def format_progress(now: Progress, seconds: float) -> tuple[str, str]:
    """The best total so far, and its parts."""
    parts = ", ".join(f"{part} {format_bits(getattr(now.score, part))}" for part in PARTS)
    return f"{seconds:.1f} s  step {now.steps:,}  total {format_bits(now.score.total)}", parts


def build_learned_document(
    learned: Learned, changes: Sequence[str], explanation: Sequence[Explanation]
) -> Document:
    before, after, metric = learned.start.score, learned.score, learned.grammar.metric
    rows = build_part_rows([before, after], metric)
    rows.append(
        [
            Styled(t, "strong")
            for t in ("total", format_bits(before.total), format_bits(after.total))
        ]
    )
    document: Document = [
        Grid(("bits", "start", "learned"), rows, numeric=(1, 2), footed=True),
        Paragraph(_describe_outcome(learned), "good"),
    ]
    if changes:
        document += [Heading("What changed"), Grid((), [("-", change) for change in changes])]
    for each in explanation:
        document.append(Heading(format_textbook(each.subject), describe_saving(each)))
        document.append(
            Grid((), [("", *format_example_cells(example)) for example in each.examples])
        )
        if each.exceptions:
            document.append(
                Items(
                    [
                        "Exceptions:",
                        *format_truncated(each.exceptions, MAX_NAMED_EXCEPTIONS).split(" "),
                    ]
                )
            )
    if any(each.bits is None for each in explanation):
        document.append(Paragraph("`mdlc report` measures every saving.", "faint"))
    return document


def _describe_outcome(learned: Learned) -> str:
    start, total = learned.start.score.total, learned.score.total
    if isinf(start):
        gain = "No grammar derives the corpus yet" if isinf(total) else "The corpus is now derived"
    elif total < start:
        gain = f"Saved {format_count(start - total, 'bit')} ({1 - total / start:.1%})"
    elif total > start:  # Only `--allophones` rules out the start.
        gain = f"Met the requested sets at a cost of {format_count(total - start, 'bit')}"
    else:
        gain = "Found nothing shorter than the start"
    ending = ", when interrupted" if learned.interrupted else ""
    if not (learned.finished or learned.interrupted):
        ending = ", when the search reached its ceiling"
    return f"{gain} in {format_count(learned.steps, 'step')} and {learned.seconds:.1f} s{ending}."


def describe_saving(explanation: Explanation) -> str:
    bits = explanation.bits
    if bits is None:
        facts = ["its saving was not measured in time"]
    elif isinf(bits):
        facts = ["the corpus needs it"]
    else:
        facts = [f"{'saves' if bits >= 0 else 'costs'} {format_count(abs(bits), 'bit')} on balance"]
    verb = "changes" if isinstance(explanation.subject, Rule) else "decides"
    if explanation.words is not None:
        facts.append(f"{verb} {format_count(explanation.words, 'word')}")
    return "; ".join(facts)


def format_example_cells(example: Example) -> tuple[str, str]:
    underlying, surface, without = example
    return f"/{underlying or EMPTY}/ → [{surface}]", f"not [{without}]" if without else ""


def serialize_explanation(explanation: Explanation) -> dict[str, object]:
    return {
        "subject": format_textbook(explanation.subject),
        "bits": serialize_bits(explanation.bits),
        "measured": explanation.bits is not None,
        "words": explanation.words,
        "examples": [example._asdict() for example in explanation.examples],
        "exceptions": list(explanation.exceptions),
    }
