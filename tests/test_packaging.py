"""Installed outside the checkout, the commands work.

Each installation imports its dependencies from the running Python, so nothing is downloaded.
"""

import json
import os
import shutil
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
DEPENDENCIES = str(Path(pytest.__file__).parents[1])
PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation"]
INSTALLED_AS = {"mdlc": "mdlc", "grammar": "mdlc/grammar", "stdlib": "mdlc/stdlib"}


def run_command(*command, **options):
    process = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert process.returncode == 0, process.stderr[-2000:]
    return process.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    directory = tmp_path_factory.mktemp("source")
    for name in INSTALLED_AS:
        shutil.copytree(ROOT / name, directory / name, ignore=shutil.ignore_patterns("__pycache__"))
    for path in (ROOT / "pyproject.toml", ROOT / "README.md", *ROOT.glob("LICEN[CS]E*")):
        shutil.copy(path, directory)
    return directory


def install_package(requirement, directory):
    """Install `requirement` in a new environment; return its command and package directory."""
    venv.create(directory, symlinks=True)
    (packages,) = directory.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(DEPENDENCIES)
    python = directory / "bin/python"
    run_command(*PIP, "--python", python, "install", "--ignore-installed", *OFFLINE, requirement)
    output = run_command(python, "-c", "import mdlc; print(mdlc.__file__)", cwd=directory)
    assert Path(output.strip()).parent.samefile(packages / "mdlc")
    return directory / "bin/mdlc", packages / "mdlc"


def block_cache_directories(package):
    """Replace each `__pycache__` with a file, which, unlike permissions, also blocks root."""
    for directory in {path.parent for path in package.rglob("*.py")}:
        shutil.rmtree(directory / "__pycache__", ignore_errors=True)
        (directory / "__pycache__").touch()


def test_a_wheel_holds_every_file_and_scores_from_a_directory_that_it_cannot_write(
    source, tmp_path
):
    shutil.copytree(source, tmp_path / "build")
    run_command(*PIP, "wheel", *OFFLINE, "--wheel-dir", tmp_path, tmp_path / "build")
    (wheel,) = tmp_path.glob("*.whl")
    files = {
        f"{target}/{path.relative_to(source / name).as_posix()}"
        for name, target in INSTALLED_AS.items()
        for path in (source / name).rglob("*")
        if path.is_file()
    }
    with zipfile.ZipFile(wheel) as archive:
        assert files - set(archive.namelist()) == set()

    mdlc, package = install_package(wheel, tmp_path / "environment")
    block_cache_directories(package)
    home_directory = shutil.copytree(ROOT / "examples/catalan", tmp_path / "home")
    environment = {"HOME": str(home_directory), "PATH": os.environ["PATH"]}
    output = run_command(
        mdlc, "score", "catalan.mdl", "corpus.txt", "--json", cwd=home_directory, env=environment
    )
    assert json.loads(output)["data"] == 455
    assert list(home_directory.rglob("*.nbi")), "compiled kernels are kept in the user's cache"


def test_python_started_in_a_clone_finds_the_syntax_and_the_library_there(source):
    """Without `site`, an editable installation cannot supply them."""
    environment = os.environ | {"PYTHONPATH": DEPENDENCIES}
    code = "import mdlc; print(mdlc.loads('import features.ipa').table.segments)"
    assert "ʃ" in run_command(
        sys.executable, "-X", "utf8", "-S", "-B", "-c", code, cwd=source, env=environment
    )


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_installed_from_a_git_url_it_has_its_syntax_and_its_feature_table(source, tmp_path):
    repository = shutil.copytree(source, tmp_path / "repository")
    shutil.copy(ROOT / ".gitignore", repository)
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    run_command(*git, "init")
    run_command(*git, "add", ".")
    run_command(*git, "commit", "--no-gpg-sign", "--message", "Copy")

    mdlc, _ = install_package(f"git+{repository.as_uri()}", tmp_path / "environment")
    (tmp_path / "words.txt").write_text("pat\nbata\ntʰap\n", encoding="utf-8")
    run_command(mdlc, "init", "words.txt", "--theory", "ot", "-o", "start.mdl", cwd=tmp_path)
    assert "Faith" in run_command(mdlc, "show", "start.mdl", cwd=tmp_path)
