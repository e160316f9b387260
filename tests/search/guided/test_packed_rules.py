"""Packed rules against the brute-force oracle, and their prices against the codes."""

import math
import random

import pytest

from mdlc.encoding.adaptive.rules import code_rule
from mdlc.encoding.arithmetic import Decoder, Encoder
from mdlc.encoding.coder import BitCounter
from mdlc.encoding.codes import get_code
from mdlc.language.load import parse_grammar
from mdlc.model.grammar import Metric
from mdlc.model.lexicon import Morpheme as TaggedMorpheme
from mdlc.search.guided.rules.evaluation import Evaluator
from mdlc.search.guided.rules.losses import EXEMPTIONS, MAX_VARIANTS
from mdlc.search.guided.rules.task import Morpheme, RuleTask
from tests.oracles import notation, samples
from tests.oracles.notation_samples import TABLE, draw_rules

ADDITIONS = ("sequence", "unless", "node", "syllable")


def build_evaluator(forms, words, metric=Metric()):  # noqa: B008
    morphemes = tuple(Morpheme(form, (form,), is_stem=False, is_fixed=True) for form in forms)
    sequences = (tuple(range(len(forms))),) * len(words)
    return Evaluator(RuleTask(TABLE, metric, morphemes, tuple(words), sequences), 0, math.inf)


@pytest.mark.parametrize("seed", range(4))
def test_packed_rules_derive_exactly_the_outputs_of_the_oracle(seed):
    rng, changed_count = random.Random(seed), 0
    for _ in range(150):
        rules = draw_rules(rng, ADDITIONS)
        forms = [samples.draw_form(rng, 0, 3) for _ in range(rng.randint(1, 3))]
        exempt = [rng.random() < 0.15 for _ in forms]
        tagged = [TaggedMorpheme(f, ("-r0",) * flag) for f, flag in zip(forms, exempt, strict=True)]
        expected = notation.derive_surfaces(TABLE, rules, tagged)
        if 2 ** max(expected.values()) > MAX_VARIANTS or len(expected) > MAX_VARIANTS // 4:
            continue
        words = list({*expected, "".join(forms), samples.draw_form(rng, 0, 4)})
        evaluator = build_evaluator(forms, words)
        cascade, rows = tuple(map(evaluator.pack_rule, rules)), evaluator.pack_initial_forms()
        if None in cascade:
            assert any(rule.unless for rule in rules)
            continue
        rows[: len(forms), EXEMPTIONS] = exempt
        outputs = [evaluator.derive_word(cascade, rows, index) for index in range(len(words))]
        derived = {word for word, output in zip(words, outputs, strict=True) if word == output}
        assert derived == set(expected), (rules, tagged)
        changed_count += set(expected) != {"".join(forms)}
    assert changed_count > 30


@pytest.mark.parametrize("bits", ["whole", "fractional", "adaptive"])
def test_a_packed_rule_costs_what_the_code_counts(bits):
    rng, metric = random.Random(bits), Metric(phonology=3, bits=bits)
    evaluator = build_evaluator([""], [""], metric)
    for rule in (rule for _ in range(40) for rule in draw_rules(rng, ADDITIONS)):
        expected = 3 * get_code(metric).count_rule_bits(rule, TABLE)
        if packed := evaluator.pack_rule(rule):
            assert expected <= packed.bits < expected + 0.1


def test_the_adaptive_code_of_a_rule_decodes_from_the_counted_bits():
    rng = random.Random(0)
    for rule in (rule for _ in range(150) for rule in draw_rules(rng, ADDITIONS)):
        code_rule(encoder := Encoder(), TABLE, rule)
        code_rule(counter := BitCounter(), TABLE, rule)
        string = encoder.finish()
        assert code_rule(Decoder(string), TABLE, None) == rule
        assert string.length == pytest.approx(counter.bits, abs=1.01)


@pytest.mark.parametrize(
    ("natural", "unnatural"),
    [
        ("V -> 0 / V C _ C V", "[] -> 0 / V C _ C V"),
        ("l -> o / _ #", "[+lateral +coronal] -> o / _ #"),
        ("C -> [-voice] / _ [-voice]", "C -> [-voice] / _ [+nasal]"),
        ("N -> [αplace] / _ [αplace]", "N -> [αlabial βdorsal] / _ [αlabial βdorsal]"),
    ],
)
def test_the_adaptive_code_prefers_the_natural_rule(natural, unnatural):
    start = "import features.ipa\nkeep segments p b t d k ɡ m n ŋ l a i o\n"
    grammar = parse_grammar(f"{start}rules {{\n{natural}\n{unnatural}\n}}")
    code = get_code(Metric(bits="adaptive"))
    first, second = (code.count_rule_bits(rule, grammar.table) for rule in grammar.rules)
    assert first < second - 1
