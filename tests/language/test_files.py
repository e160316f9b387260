import io
import os
import subprocess
import sys
from pathlib import Path

import pytest

from mdlc.model.diagnostic import LimitError, MdlError
from mdlc.text import files
from mdlc.text.files import read_text, write_atomically


@pytest.mark.parametrize("data", ["\ufeffʃa\nb\n", "ʃa\r\nb\r\n", "ʃa\rb\r"])
def test_byte_order_marks_and_line_ends_make_no_difference(tmp_path, data):
    (tmp_path / "f").write_bytes(data.encode())
    assert read_text(tmp_path / "f") == "ʃa\nb\n"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le", "utf-32"])
def test_another_encoding_is_one_error_that_names_the_file(tmp_path, encoding):
    (tmp_path / "words.txt").write_bytes("kæts\n".encode(encoding))
    with pytest.raises(MdlError, match=r"(?s)words\.txt` is not UTF-8.*save it as UTF-8"):
        read_text(tmp_path / "words.txt")


def test_a_missing_file_or_a_directory_is_named(tmp_path):
    for path in (tmp_path / "absent.txt", tmp_path):
        with pytest.raises(MdlError, match=f"cannot read .*{path.name}"):
            read_text(path)


def test_a_dash_is_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("ʃa".encode()), "ascii"))
    assert read_text(Path("-")) == "ʃa"


def test_a_file_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 3)
    (tmp_path / "f").write_bytes(b"abcd")
    with pytest.raises(LimitError):
        read_text(tmp_path / "f")


def test_files_are_utf8_in_a_process_whose_default_is_ascii(tmp_path):
    (tmp_path / "in").write_bytes("ʃõ".encode())
    script = (
        "from pathlib import Path; from mdlc.text.files import *\n"
        "write_atomically(Path('out'), read_text(Path('in')))"
    )
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=os.environ | ascii_only, check=True
    )
    assert (tmp_path / "out").read_bytes() == "ʃõ".encode()


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def raise_disk_full(path, data):
        path.touch()
        raise OSError(28, "No space left on device")

    target = tmp_path / "g.mdl"
    target.write_text("old")
    monkeypatch.setattr(Path, "write_bytes", raise_disk_full)
    with pytest.raises(MdlError, match="no space left"):
        write_atomically(target, "new")
    assert target.read_text() == "old"
    assert list(tmp_path.iterdir()) == [target]


def test_writing_keeps_links_and_permissions(tmp_path):
    target, link = tmp_path / "g.mdl", tmp_path / "link.mdl"
    target.write_text("old")
    target.chmod(0o600)
    link.symlink_to(target)
    write_atomically(link, b"new")
    assert link.is_symlink()
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o600)
