import pytest

import mdlc


@pytest.fixture
def write_file(tmp_path):
    def write_file(name, text):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write_file


@pytest.fixture
def convert_text(write_file):
    """Returns strings of the form `lexeme/cell: k a t*count`, without the parts at a default."""

    def convert_text(text, name="words.txt", **options):
        return [
            (f"{word.lexeme}/{word.cell}: " if word.lexeme else "")
            + " ".join(word.segments)
            + (f"*{word.token_count}" if word.token_count > 1 else "")
            for word in mdlc.convert(write_file(name, text), **options)
        ]

    return convert_text
