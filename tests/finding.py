"""Run the finder on a folder."""

from garden_core.meaning.models import Models
from garden_core.progress import quiet
from garden_core.review.finder import find
from garden_core.settings import ModelSettings
from garden_core.store.source import Source
from support import NOW


def bullets(*lines):
    return "".join(f"- {line}\n" for line in lines)


def findings(root, kind):
    *_, last = find(Source(root, None).read(NOW), Models(ModelSettings()), quiet)
    return [finding for finding in last if finding.kind == kind]


def said(root, kind):
    return sorted(sorted(claim.text for claim in finding.claims) for finding in findings(root, kind))
