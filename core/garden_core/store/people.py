"""Who is known, how far each is trusted, and who speaks in a memory."""

import re
import tomllib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property, lru_cache
from pathlib import Path
from unicodedata import normalize

import msgspec

from garden_core.errors import GardenError
from garden_core.memory import Memory, Problem
from garden_core.places import STATE, locate
from garden_core.plan import Plan, Revise
from garden_core.prose import WORD_PART
from garden_core.settings import Share
from garden_core.store.encoding import read_text

GARDEN_FILE = f"{STATE}/people.toml"
# The first file that names a person decides.
FILES = (
    "people.toml",
    "relational_identity.toml",
    "memory/people.toml",
    "memory/relational_identity.toml",
    GARDEN_FILE,
)
_ALSO_WORDS = "will may mark bill june april max rose hope grant an so me".split()  # noqa: SIM905
_SPEAKS = r"(?:said|says|told|tells|reports|reported|wrote|writes|thinks|asked|asks)\b|说|表示"


@dataclass(frozen=True)
class Person:
    name: str
    trust: float | None
    about: str = ""
    file: str = GARDEN_FILE


@dataclass(frozen=True)
class People:
    everyone: tuple[Person, ...] = ()

    def get(self, name: str) -> Person | None:
        return self._by_name.get(_key(name))

    def trust(self, name: str, unknown: float) -> float:
        person = self.get(name)
        return unknown if person is None or person.trust is None else person.trust

    def with_trust(self, name: str, trust: float) -> "People":
        if (known := self.get(name)) is None:
            return People((*self.everyone, Person(name, trust)))
        return People(tuple(replace(known, trust=trust) if each is known else each for each in self.everyone))

    def speaker(self, memory: Memory) -> str:
        """The stated speaker, else the known person whom it is attributed to or first names."""
        if memory.speaker or not self.everyone:
            return person.name if (person := self.get(memory.speaker)) else memory.speaker
        for text in (memory.text, memory.title, *reversed(memory.context)):
            if mentions := list(self._mention.finditer(text)):
                attributed = (found for found in mentions if found["cited"] or found["speaks"])
                return self._by_name[_key(next(attributed, mentions[0])["name"])].name
        return ""

    def named_in(self, text: str) -> list[Person]:
        """In a text typed with no capitals, a name needs none, unless it is also a common word."""
        if text[1:].islower():
            text = re.sub(r"\w+", lambda word: word[0] if word[0] in _ALSO_WORDS else word[0].title(), text)
        found = self._mention.finditer(text) if self.everyone else ()
        return list(dict.fromkeys(self._by_name[_key(mention["name"])] for mention in found))

    def plan_trust(self, name: str, trust: float) -> Plan:
        name = " ".join(name.split())
        if not name or not name.isprintable():
            raise GardenError("A person needs a name made of ordinary characters.")
        if not 0 <= trust <= 1:
            raise GardenError(f"Trust runs from 0 to 1, so {trust:g} is out of range.")
        person = self.get(name) or Person(name, trust)

        def revise(text: str) -> str:
            import tomlkit

            try:
                document = tomlkit.parse(text)
                people = document.setdefault("people", tomlkit.table(is_super_table=True))
                people.setdefault(person.name, tomlkit.table())["trust"] = trust
            except (ValueError, TypeError, AttributeError) as error:
                raise GardenError(
                    f"{person.file} is not a valid people file: {error}. Correct it."
                ) from error
            return tomlkit.dumps(document)

        return Plan(f"Trust {person.name} at {trust:g}", (Revise(person.file, revise),))

    @cached_property
    def _by_name(self) -> dict[str, Person]:
        return {_key(person.name): person for person in self.everyone}

    @cached_property
    def _mention(self) -> re.Pattern[str]:
        # Case matters, or Will and May would speak in every plan.
        forms = {form for person in self.everyone for form in (person.name, person.name.title())}
        forms = {form for form in forms if self.get(form)}
        names = "|".join(map(re.escape, sorted(forms, key=len, reverse=True)))
        return re.compile(
            rf"(?P<cited>(?i:according to|per) )?(?<!{WORD_PART})(?P<name>{names})(?!{WORD_PART})"
            rf"(?P<speaks> ?(?:{_SPEAKS}))?"
        )


@lru_cache(maxsize=10_000)
def _key(name: str) -> str:
    """The same for a name however it is typed."""
    return " ".join(normalize("NFKC", name).casefold().split()).rstrip(".")


def read_people(root: Path) -> tuple[People, list[Problem]]:
    people: dict[str, Person] = {}
    problems = []
    for file in FILES:
        try:
            path = locate(root, file)
            document = tomllib.loads(read_text(path)) if path.is_file() else {}
        except (GardenError, OSError) as error:
            problems.append(Problem(file, str(error)))
        except tomllib.TOMLDecodeError as error:
            problems.append(Problem(file, f"it is not valid TOML: {error}"))
        else:
            for found in _people_in(file, document):
                if isinstance(found, Problem):
                    problems.append(found)
                else:
                    people.setdefault(_key(found.name), found)
    return People(tuple(people.values())), problems


def allows_authoring(root: Path, speaker: str) -> bool:
    """Whether `symbolic_permissions.memory_authoring` is on, for this speaker or else for the garden."""
    own, general = [], []
    for file in FILES:
        # A file that is missing or wrong allows nothing, and `read_people` says what is wrong with it.
        with suppress(GardenError, OSError, tomllib.TOMLDecodeError, AttributeError):
            document = tomllib.loads(read_text(locate(root, file)))
            general.append(document)
            own += [
                table for name, table in document.get("people", {}).items() if _key(name) == _key(speaker)
            ]
    for table in (*own, *general):
        match table:
            case {"symbolic_permissions": {"memory_authoring": allowed}}:
                return allowed is True
    return False


def _people_in(file: str, document: dict[str, object]) -> Iterable[Person | Problem]:
    strange = document.keys() - {"symbolic_permissions"}
    table = document.get("people", None if strange and file.endswith("people.toml") else {})
    if not isinstance(table, dict):
        yield Problem(file, "each person needs a table of their own, such as [people.Ines]")
        return
    for name, fields in table.items():
        if not isinstance(fields, dict) or not name.strip():
            yield Problem(file, f"write {name!r} as a table: [people.NAME], then trust = 0.5")
            continue
        if misspelt := "trust" not in fields and get_close_matches("trust", fields, cutoff=0.75):
            yield Problem(file, f"{name} has {misspelt[0]!r}, which is not read; write trust")
        try:
            trust = msgspec.convert(fields.get("trust"), Share | None, strict=False)
        except msgspec.ValidationError:
            yield Problem(file, f"the trust of {name} must be a number from 0 to 1, not {fields['trust']!r}")
            trust = None
        yield Person(name, trust, str(fields.get("about", "")), file)
