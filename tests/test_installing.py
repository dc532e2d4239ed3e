"""The wheel, installed away from the checkout. Only its dependencies are borrowed from this environment."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
PACKAGES = PROJECT["tool"]["setuptools"]["package-dir"]
LITTER = shutil.ignore_patterns("__pycache__", "*.egg-info", ".*")


def pip(*arguments):
    command = [sys.executable, "-m", "pip", "--quiet", *arguments, "--no-deps", "--no-index"]
    subprocess.run(command, check=True)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    copy = tmp_path_factory.mktemp("source")
    for folder in PACKAGES.values():
        shutil.copytree(ROOT / folder, copy / folder, ignore=LITTER)
    for file in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / file, copy)
    return copy


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    pip("wheel", "--no-build-isolation", "--wheel-dir", folder, source)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def garden(wheel, tmp_path_factory):
    home = tmp_path_factory.mktemp("installed")
    venv.create(home, symlinks=True)
    # A folder that a .pth file names is not searched for more of them, so the checkout stays out of reach.
    own = Path(sysconfig.get_path("purelib", vars={"base": home}))
    pip("--python", home, "install", "--no-compile", wheel)
    (own / "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    def run(*arguments, **variables):
        command, environment = [home / "bin" / "garden", *arguments], os.environ | variables
        return subprocess.run(
            command, cwd=home, env=environment, check=True, stdout=subprocess.PIPE, text=True
        ).stdout

    return run


def test_the_wheel_has_every_file_of_the_packages_and_no_other(source, wheel):
    wanted = {
        f"{package.replace('.', '/')}/{path.relative_to(source / folder).as_posix()}"
        for package, folder in PACKAGES.items()
        for path in (source / folder).rglob("*")
        if path.is_file()
    }
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == wanted


def test_the_installed_command_knows_its_version_and_grows_the_demo(garden):
    assert garden("--version") == f"garden {PROJECT['project']['version']}\n"
    garden("demo", "sample")
    assert json.loads(garden("status", "sample", "--no-wait", "--json"))["memories"] > 100


def test_the_shell_completes_commands_and_options(garden):
    def offered(typed):
        place = str(len(typed.split()) - 1)
        lines = garden(_GARDEN_COMPLETE="bash_complete", COMP_WORDS=typed, COMP_CWORD=place).split()
        return {line.partition(",")[2] for line in lines}

    assert offered("garden ref") == {"reflect"}
    assert offered("garden serve notes --p") == {"--port"}
