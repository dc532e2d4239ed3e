import subprocess
import sys

from support import FORMS

RECOGNISE = """
import sys
from pathlib import Path
from garden_core.formats import recognise
from garden_core.store import disk, discovery, merging, patch, workspace
from garden_core.store.folder import Folder

folder = Folder(Path(sys.argv[1]))
folder.scan()
print(recognise(folder).name, *sys.modules)
"""
PARSERS = {"chardet", "dateutil", "dulwich", "filelock", "markdown_it", "rapidfuzz", "tomlkit", "yaml"}


def test_recognising_a_folder_by_its_names_loads_no_parser():
    command = [sys.executable, "-c", RECOGNISE, (FORMS / "cline").resolve()]
    name, *loaded = subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()

    assert name == "cline"
    assert PARSERS & set(loaded) == set()
