"""Front matter, read as strings. It is never written back, only patched."""

import re
from dataclasses import dataclass, field

from garden_core.formats.dates import read_date

_FIELD = re.compile(r"\s*([\w-]+)\s*:(.*)")


@dataclass(frozen=True)
class Header:
    fields: dict[str, object] = field(default_factory=dict)
    length: int = 0
    """Lines taken up, both rules included."""

    def __contains__(self, key: object) -> bool:
        return key in self.fields

    def text(self, *keys: str) -> str:
        """The first of these keys that holds a string."""
        for key in keys:
            if isinstance(value := self.fields.get(key), str) and (text := value.strip()):
                return text
        return ""

    def items(self, key: str) -> tuple[str, ...]:
        """A list, written as one or as a string with commas."""
        value = self.fields.get(key)
        parts = value.strip("[]").split(",") if isinstance(value, str) else value
        if not isinstance(parts, list):
            return ()
        return tuple(filter(None, (part.strip(" \"'#") for part in parts if isinstance(part, str))))

    def time(self, *keys: str) -> float | None:
        for key in keys:
            if key in self.fields and (time := read_date(self.text(key))) is not None:
                return time
        return None

    def signed_share(self, key: str) -> float:
        """A number from -1 to 1; 0 if it is anything else."""
        try:
            number = float(self.text(key))
        except ValueError:
            return 0.0
        return number if -1 <= number <= 1 else 0.0


def read_header(lines: list[str], *, as_yaml: bool = True) -> Header:
    if not lines or lines[0].rstrip() != "---":
        return Header()
    end = next((n for n in range(1, len(lines)) if lines[n].rstrip() == "---"), None)
    if end is None:
        return Header()
    body = [line.rstrip("\r\n") for line in lines[1:end]]
    typed = _line_fields(body)
    fields = (as_yaml and _yaml_fields(body)) or typed
    # To YAML, the " #12" of an unquoted description opens a comment. Its writer meant it as text.
    read, whole = fields.get("description"), str(typed.get("description"))
    if isinstance(read, str) and whole.startswith(f"{read} #"):
        fields["description"] = whole
    return Header(fields, end + 1)


def _yaml_fields(body: list[str]) -> dict[str, object]:
    import yaml

    try:
        fields = yaml.load("\n".join(body), yaml.CBaseLoader)
    except yaml.YAMLError:
        return {}
    if not isinstance(fields, dict):
        return {}
    nested = fields.get("metadata")
    return {**nested, **fields} if isinstance(nested, dict) else fields


def _line_fields(body: list[str]) -> dict[str, object]:
    return {found[1]: found[2].strip().strip("\"'") for line in body if (found := _FIELD.match(line))}
