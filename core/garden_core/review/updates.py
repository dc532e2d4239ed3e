"""The words that report a change. Apart from `wording.py`, so that the queue stays quick to import."""

import re

_UPDATE = re.compile(
    r"\b(?:no longer|any ?more|now|instead|switched|moved|changed|stopped|quit|g[ai]ven? up|dropped|left"
    r"|these days|replaced|migrated|cancell?ed|removed|sold|renamed|took over|decided|chose|agreed)\b"
    r"|不再|改[为成用到]|已改|现在|换成|搬|取消|迁移|停",
    re.I,
)


def reads_as_update(text: str) -> bool:
    return bool(_UPDATE.search(text))
