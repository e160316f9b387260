"""Word lists with no structure beyond their syllables, in which a learner should find no rule.

`python -m tests.benchmarks.syllables DIRECTORY --seeds 0-9 --words 1000`
"""

import argparse
import random
from pathlib import Path

from tests.benchmarks.inventories import INVENTORIES
from tests.benchmarks.languages import parse_seeds, write_files

SYLLABLES = (("CV",), ("CV", "CV", "CVC"), ("CV", "CV", "CVC", "V", "VC"))


def draw_words(seed, word_count):
    """Return an inventory, and `word_count` distinct words of 1 to 4 independent syllables."""
    rng = random.Random(seed)
    inventory, shapes = rng.choice(INVENTORIES), SYLLABLES[seed % len(SYLLABLES)]
    pools = {"C": inventory.consonants.split(), "V": inventory.vowels}
    weights = {key: [rng.uniform(0.2, 1) for _ in pool] for key, pool in pools.items()}
    words = set()
    while len(words) < word_count:
        shape = "".join(rng.choices(shapes, k=rng.choice((1, 2, 2, 2, 3, 3, 4))))
        words.add("".join(rng.choices(pools[key], weights[key])[0] for key in shape))
    return inventory, sorted(words)


def write_case(seed, word_count, directory):
    inventory, words = draw_words(seed, word_count)
    start = inventory.features_block + "\nmetric { bits = adaptive }\n"
    write_files(
        directory, {"start.mdl": start, "corpus.txt": words, "kinds.txt": ["no alternation"]}
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--seeds", type=parse_seeds, default="0-9")
    parser.add_argument("--words", type=int, default=1000)
    arguments = parser.parse_args()
    for seed in arguments.seeds:
        write_case(seed, arguments.words, arguments.directory / f"{seed:04}")


if __name__ == "__main__":
    main()
