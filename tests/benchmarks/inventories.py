"""Segment inventories, and the textbook processes that are applicable to each."""

from dataclasses import dataclass, replace
from typing import NamedTuple
from unicodedata import normalize


class Process(NamedTuple):
    name: str
    kinds: str
    """Separated by commas."""
    rule: str


@dataclass(frozen=True)
class Inventory:
    name: str
    plus: dict[str, str]
    """For each feature, the segments that have `+`. `syl` lists the vowels."""
    consonants: str
    clusters: str
    """The consonant clusters that a stem may contain."""
    processes: tuple[Process, ...]
    vowel_features: str = ""
    """Consonants have `0` for these."""
    underlying_vowels: str = ""
    """The vowels of morphemes, if not all. A repeated one is more frequent."""
    has_open_syllables: bool = False
    """Whether every morpheme consists of CV syllables."""

    @property
    def vowels(self):
        return self.plus["syl"].split()

    @property
    def features_block(self):
        def get_value(segment, feature):
            if feature in self.vowel_features.split() and segment not in self.vowels:
                return "0"
            return "+" if segment in self.plus[feature].split() else "-"

        lines = ["      " + " ".join(self.plus)]
        for segment in self.vowels + self.consonants.split():
            values = (get_value(segment, feature).ljust(len(feature)) for feature in self.plus)
            lines.append(f"  {segment:3} {' '.join(values)}".rstrip())
        return "features {\n" + "\n".join(lines) + "\n}\n"


def parse_processes(text):
    rows = (line.split("|") for line in text.strip().splitlines())
    return tuple(Process(*(cell.strip() for cell in row)) for row in rows)


COMMON_PROCESSES = parse_processes("""
final_devoicing | neutralisation | [-son] -> [-voice] / _ #
regressive_devoicing | assimilation | [-son] -> [-voice] / _ [-voice]
progressive_devoicing | assimilation | [-son] -> [-voice] / [-voice] _ left-to-right
regressive_voicing | assimilation, variables | [-son] -> [αvoice] / _ [-son αvoice] right-to-left
progressive_voicing | assimilation, variables | [-son] -> [αvoice] / [-son αvoice] _ left-to-right
postnasal_voicing | assimilation | [-son] -> [+voice] / [+nasal] _
nasal_assimilation | assimilation | [-son -cont +voice] -> [+son +nasal] / _ [+nasal]
intervocalic_voicing | lenition | [-son] -> [+voice] / [+syl] _ [+syl]
junctural_voicing | lenition, boundary | [-son] -> [+voice] / [+syl] _ + [+syl]
liquid_dissimilation | dissimilation | [+lateral] -> [-lateral] / [+lateral] []* _
final_raising | raising | [+syl -low] -> [+high] / _ #
metaphony | raising, star | [+syl -low] -> [+high] / _ [-syl]* [+syl +high]
prenasal_raising | raising | [+syl -low] -> [+high] / _ [+nasal]
first_vowel_elision | deletion | [+syl] -> 0 / _ [+syl]
second_vowel_elision | deletion | [+syl] -> 0 / [+syl] _
apocope | deletion | [+syl +high] -> 0 / _ #
final_nasal_loss | deletion | [+nasal] -> 0 / _ #
cluster_simplification | deletion | [-son -cont] -> 0 / [+nasal] _ #
triconsonantal_loss | deletion | [-son] -> 0 / [-syl] _ [-syl]
junctural_loss | deletion, boundary | [-son] -> 0 / [-syl] + _
obstruent_epenthesis | epenthesis | 0 -> i / [-son] _ [-son]
coronal_epenthesis | epenthesis | 0 -> e / [+coronal] _ [+coronal]
cluster_epenthesis | epenthesis | 0 -> a / [-syl] [-syl] _ [-syl]
paragoge | epenthesis | 0 -> u / [-son] _ #
hiatus_epenthesis | epenthesis | 0 -> n / [+syl] _ [+syl]
junctural_epenthesis | epenthesis, boundary | 0 -> e / [-syl] + _ [-syl]
optional_apocope | deletion, optional | [+syl +high] -> 0 / _ # optional
optional_devoicing | neutralisation, optional | [-son] -> [-voice] / _ # optional
optional_stop_loss | deletion, optional | [-son -cont] -> 0 / [-syl] _ # optional
optional_epenthesis | epenthesis, optional | 0 -> i / [-son] _ [-son] optional
""")

PLACE_PROCESSES = parse_processes("""
place_assimilation | assimilation, variables | \
    [+nasal] -> [αlabial βcoronal] / _ [-son αlabial βcoronal]
progressive_place | assimilation, variables | \
    [+nasal] -> [αlabial βcoronal] / [-son αlabial βcoronal] _
labial_assimilation | assimilation | [+nasal] -> [+labial -coronal] / _ [+labial]
""")

FIVE_VOWELS = Inventory(
    "five vowels",
    {
        "syl": "i e a o u",
        "son": "i e a o u m n ŋ l r",
        "cont": "i e a o u f s x v z ɣ l r",
        "voice": "i e a o u b d g v z ɣ m n ŋ l r",
        "nasal": "m n ŋ",
        "lateral": "l",
        "labial": "p b f v m",
        "coronal": "t d s z n l r",
        "high": "i u",
        "low": "a",
        "back": "a o u",
    },
    "p t k b d g f s x v z ɣ m n ŋ l r",
    "mp mb nt nd ŋk ŋg lt rd rk",
    COMMON_PROCESSES
    + PLACE_PROCESSES
    + parse_processes("""
spirantization | lenition | [-son +voice] -> [+cont] / [+syl] _ [+syl]
postvocalic_spirantization | lenition | [-son] -> [+cont] / [+syl] _
postnasal_hardening | assimilation | [-son] -> [-cont] / [+nasal] _
stop_dissimilation | dissimilation | [-son] -> [+cont] / _ [-son -cont]
fricative_dissimilation | dissimilation | [-son] -> [-cont] / [-son +cont] _
backing | harmony, star | [+syl] -> [+back] / [+syl +back] [-syl]* _ left-to-right
umlaut | harmony, star | [+syl -low] -> [-back] / _ [-syl]* [+high -back]
height_harmony | harmony, star | [+syl] -> [-high] / [+syl -high -low] [-syl]* _ left-to-right
optional_spirantization | lenition, optional | [-son +voice] -> [+cont] / [+syl] _ [+syl] optional
"""),
)

EIGHT_VOWELS = Inventory(
    "eight vowels",
    {
        "syl": "i y ɯ u e ø a o",
        "son": "i y ɯ u e ø a o m n l r j",
        "cont": "i y ɯ u e ø a o f s ʃ v z ʒ l r j",
        "voice": "i y ɯ u e ø a o b d d͡ʒ g v z ʒ m n l r j",
        "nasal": "m n",
        "lateral": "l",
        "labial": "p b f v m",
        "coronal": "t d t͡ʃ d͡ʒ s z ʃ ʒ n l r j",
        "palatal": "t͡ʃ d͡ʒ ʃ ʒ j",
        "high": "i y ɯ u",
        "back": "ɯ u a o",
        "round": "y u ø o",
    },
    "p t t͡ʃ k b d d͡ʒ g f s ʃ v z ʒ m n l r j",
    "mp mb nt nd nd͡ʒ lk rt rs",
    tuple(process for process in COMMON_PROCESSES if "low" not in process.rule)
    + parse_processes("""
backness_harmony | harmony, star, variables | [+syl] -> [αback] / [αback] [-syl]* _ left-to-right
rounding_harmony | harmony, star, variables | [+high] -> [αround] / [αround] [-syl]* _ left-to-right
rounding | harmony, star | [+high] -> [+round] / [+round] [-syl]* _ left-to-right
umlaut | harmony, star | [+syl] -> [-back] / _ [-syl]* [+high -back]
labial_attraction | assimilation | [+high] -> [+round] / [+labial] _
palatalization | assimilation | [-son +coronal] -> [+palatal] / _ [-back]
progressive_palatalization | assimilation | [-son +coronal] -> [+palatal] / [+high] _
sibilant_harmony | harmony, star | [-son +cont +coronal] -> [+palatal] / [-son +palatal] []* _
height_dissimilation | dissimilation, star | [+syl] -> [+high] / _ + [-syl]* [-high]
final_raising | raising | [+syl] -> [+high] / _ #
spirantization | lenition | [-son +voice] -> [+cont] / [+syl] _ [+syl]
glide_insertion | epenthesis | 0 -> j / [+syl] _ [+syl]
"""),
    vowel_features="high back round",
)

TONGUE_ROOT = Inventory(
    "tongue root",
    {
        "syl": "i ɪ e ɛ a ɔ o ʊ u",
        "son": "i ɪ e ɛ a ɔ o ʊ u m n ŋ l r w",
        "cont": "i ɪ e ɛ a ɔ o ʊ u s z l r w",
        "voice": "i ɪ e ɛ a ɔ o ʊ u b d g z m n ŋ l r w",
        "spread": "pʰ tʰ kʰ",
        "nasal": "m n ŋ",
        "lateral": "l",
        "labial": "p pʰ b m w",
        "coronal": "t tʰ d s z n l r",
        "high": "i ɪ ʊ u",
        "low": "a",
        "back": "a ɔ o ʊ u",
        "atr": "i e o u",
    },
    "p t k pʰ tʰ kʰ b d g s z m n ŋ l r w",
    "mp mb nt nd ŋk ŋg rt st",
    COMMON_PROCESSES
    + PLACE_PROCESSES
    + parse_processes("""
root_harmony | harmony, star, variables | [+syl] -> [αatr] / [+syl αatr] [-syl]* _ left-to-right
dominant_harmony | harmony, star | [+syl] -> [+atr] / _ [-syl]* [+atr] right-to-left
progressive_harmony | harmony, star | [+syl] -> [+atr] / [+atr] [-syl]* _ left-to-right
closed_syllable_laxing | neutralisation | [+syl] -> [-atr] / _ [-syl] {[-syl], #}
coda_deaspiration | neutralisation | [+spread] -> [-spread] / _ {[-syl], #}
aspirate_dissimilation | dissimilation, star | [+spread] -> [-spread] / _ []* [+spread]
voicing_dissimilation | dissimilation | [-son] -> [+voice] / _ [+syl] [-voice]
lateral_assimilation | assimilation | [+son +coronal] -> [+cont -nasal +lateral] / [+lateral] _
glide_insertion | epenthesis | 0 -> w / [+syl +back] _ [+syl]
"""),
)

INVENTORIES = (FIVE_VOWELS, EIGHT_VOWELS, TONGUE_ROOT)

SEQUENCES_AND_CODAS = parse_processes("""
sibilant_metathesis | metathesis, boundary | [-son -cont] + [-son +cont] -> 2 1
nasal_metathesis | metathesis | [-son] [+nasal] -> 2 1 / [+syl] _ [+syl]
liquid_metathesis | metathesis | [-son] [-syl +son +cont] -> 2 1 / [+syl] _ [+syl]
preconsonantal_metathesis | metathesis | [+syl] [-syl +son +cont] -> 2 1 / [-syl] _ [-syl]
final_metathesis | metathesis | [-syl] [+high] -> 2 1 / [+syl] _ #
nasal_substitution | coalescence, boundary | [+nasal] + [-voice] -> 2[+son +nasal +voice -cont]
nasal_fusion | coalescence | [+nasal] [-son -cont +voice] -> 2[+son +nasal]
vowel_coalescence | coalescence | [+syl -high] [+high] -> 2[-high]
obstruent_fusion | coalescence | [-son +cont] [-son -cont] -> 2[+cont]
coda_devoicing | coda | [-son] -> [-voice] / _ .
coda_hardening | coda | [-son] -> [-cont] / _ .
coda_spirantization | coda | [-son] -> [+cont] / _ .
coda_velarization | coda | [+nasal] -> [-labial -coronal] / _ .
coda_stop_loss | coda | [-son -cont] -> 0 / _ .
closed_syllable_lowering | coda | [+syl] -> [-high] / _ [-syl] .
""")

LENGTH_PROCESSES = parse_processes("""
nasal_loss | compensatory lengthening | [+syl] [+nasal] -> 1[+long] / _ [-son]
fricative_loss | compensatory lengthening | [+syl] [-son +cont] -> 1[+long] / _ [-syl]
liquid_loss | compensatory lengthening | [+syl] [-syl +son +cont] -> 1[+long] / _ .
final_nasal_absorption | compensatory lengthening | [+syl] [+nasal] -> 1[+long] / _ #
hiatus_lengthening | compensatory lengthening | [+syl] [+syl] -> 2[+long]
closed_syllable_shortening | coda | [+syl] -> [-long] / _ [-syl] .
""")

STRESS_PROCESSES = parse_processes("""
initial_stress | fixed stress | [+syl] -> [+stress] / # [-syl]* _
peninitial_stress | fixed stress | [+syl] -> [+stress] / # [-syl]* [+syl] [-syl]* _
final_stress | fixed stress | [+syl] -> [+stress] / _ [-syl]* #
penultimate_stress | fixed stress | [+syl] -> [+stress] / _ [-syl]* [+syl] [-syl]* #
unstressed_raising | raising | [+syl -stress -low] -> [+high]
""")

TONE_PROCESSES = parse_processes("""
rightward_shift | tone shift | [+high_tone] [-syl] [-high_tone] -> 1[-high_tone] 2 3[+high_tone]
leftward_shift | tone shift | [-high_tone] [-syl] [+high_tone] -> 1[+high_tone] 2 3[-high_tone]
final_retraction | tone shift | [+syl] [-syl] [+high_tone] -> 1[+high_tone] 2 3[-high_tone] / _ #
tone_doubling | tone shift | [+syl] -> [+high_tone] / [+high_tone] [-syl]* _
meeussen | dissimilation | [+syl] -> [-high_tone] / [+high_tone] [-syl]* _
""")


def add_vowel_feature(inventory, feature, mark, extra_processes, **changes):
    """Return `inventory` with a copy of each vowel that has `mark` and is `+feature`."""
    marked = {vowel: normalize("NFC", vowel + mark) for vowel in inventory.vowels}
    plus = {
        name: " ".join([members, *(marked[s] for s in members.split() if s in marked)])
        for name, members in inventory.plus.items()
    }
    return replace(
        inventory,
        name=f"{inventory.name} with {feature}",
        plus=plus | {feature: " ".join(marked.values())},
        processes=inventory.processes + extra_processes,
        vowel_features=feature,
        **changes,
    )


EXTENDED_INVENTORIES = (
    replace(FIVE_VOWELS, processes=FIVE_VOWELS.processes + SEQUENCES_AND_CODAS),
    replace(TONGUE_ROOT, processes=TONGUE_ROOT.processes + SEQUENCES_AND_CODAS),
    add_vowel_feature(
        FIVE_VOWELS,
        "long",
        "ː",
        LENGTH_PROCESSES,
        underlying_vowels="i e a o u " * 4 + "iː eː aː oː uː",
    ),
    add_vowel_feature(
        FIVE_VOWELS, "stress", "\u0301", STRESS_PROCESSES, underlying_vowels="i e a o u"
    ),
    add_vowel_feature(
        FIVE_VOWELS,
        "high_tone",
        "\u0301",
        TONE_PROCESSES,
        underlying_vowels="i e a o u " * 2 + "í é á ó ú",
        has_open_syllables=True,
    ),
)
"""The inventories of the extended family of languages."""
