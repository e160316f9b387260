"""Segment `corpus.txt` of the working directory with Morfessor, the peer of `learn`."""

from pathlib import Path

from tests.benchmarks.segmentation import segment_with_morfessor

if __name__ == "__main__":
    words = Path("corpus.txt").read_text(encoding="utf-8").split()
    print("\n".join(map("+".join, segment_with_morfessor(words).values())))
