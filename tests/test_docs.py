import re
import tomllib
from pathlib import Path

import msgspec

from garden_core.settings import Settings, UserSettings, parse_settings

ROOT = Path(__file__).parents[1]


def test_the_settings_page_gives_the_real_defaults():
    blocks = re.findall(r"```toml\n(.*?)```", (ROOT / "docs" / "settings.md").read_text("utf-8"), re.S)
    for kind, text in zip((Settings, UserSettings), blocks, strict=True):
        assert parse_settings(kind, text, "the page") == kind()
        defaults = msgspec.to_builtins(kind())
        assert all(keys.keys() == defaults[section].keys() for section, keys in tomllib.loads(text).items())


def test_no_page_has_a_dead_link():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.S)
        links = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
        assert [link for link in links if not (page.parent / link).exists()] == [], page
