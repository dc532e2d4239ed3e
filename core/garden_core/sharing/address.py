"""Where the gardens meet. A URL may hold a password, so only its label is ever shown."""

import re
from importlib.util import find_spec

from garden_core.errors import GardenError

# Stricter than libpq, which takes part of an unescaped password for a host or a port and quotes it in errors.
_HOST = r"(?:\[[\w:.%]+\]|[\w.%-]*)(?::\d{1,5})?"
_URL = re.compile(
    rf"(?P<scheme>postgres(?:ql)?://)(?:(?P<role>[^:@/?]*)(?::[^@/?]*)?@)?"
    rf"(?P<place>{_HOST}(?:,{_HOST})*(?:/[^@?&=]*)?)(?:\?(?P<query>[^@]*))?"
)
_WHERE = ("host=", "hostaddr=", "port=", "dbname=", "user=", "service=")
"""The parameters that say where a URL leads. Any other may be a secret."""
MALFORMED = (
    "That is not a URL such as postgresql://role@host:5432/database."
    " Percent-encode any special character in it, and keep the password in ~/.pgpass or PGPASSWORD."
)


def is_url(text: str) -> bool:
    """Whether this names a server rather than a folder."""
    return text.startswith(("postgresql://", "postgres://"))


class Address:
    def __init__(self, url: str) -> None:
        if not (find_spec("psycopg") and find_spec("pgvector")):
            raise GardenError(
                "Sharing needs an extra. In the garden's checkout, run `pip install '.[postgres]'`."
            )
        if not url.isprintable() or not (parts := _URL.fullmatch(url)):
            raise GardenError(MALFORMED)
        self.url = url
        role = f"{parts['role']}@" if parts["role"] else ""
        where = "&".join(pair for pair in (parts["query"] or "").split("&") if pair.startswith(_WHERE))
        self.label = f"{parts['scheme']}{role}{parts['place']}?{where}".removesuffix("?")

    def __repr__(self) -> str:
        return self.label
