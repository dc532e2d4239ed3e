"""The numbers of the model, which a folder may change, and the models, which only the user may."""

import difflib
import re
import tomllib
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta, Struct, field

from garden_core.errors import GardenError

Share = Annotated[float, Meta(ge=0, le=1)]
Positive = Annotated[float, Meta(gt=0, le=1e6)]
Count = Annotated[int, Meta(ge=1, le=1_000_000)]
Few = Annotated[int, Meta(ge=1, le=100)]


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class WeightSettings(Section, frozen=True):
    novelty: tuple[Share, Share, Share] = (0.35, 0.30, 0.35)
    """The shares of distance, new concepts and bridging."""
    ideal_new_share: Annotated[float, Meta(gt=0, lt=1)] = 0.3
    at_birth: tuple[Share, Share, Share] = (0.50, 0.20, 0.30)
    """The shares of novelty, recall and connectivity."""
    when_mature: tuple[Share, Share, Share] = (0.15, 0.40, 0.45)
    mature_days: Positive = 30


class ResonanceSettings(Section, frozen=True):
    humming: Share = 0.25
    resonant: Share = 0.5
    harmonic: Share = 0.75
    valence_boost: Share = 0.1
    recall_half: Positive = 2
    """Each half is the amount at which its signal reaches 0.5."""
    connectivity_half: Positive = 6
    cascade_half: Positive = 14
    gravity_half: Positive = 2

    def __post_init__(self) -> None:
        if not self.humming < self.resonant < self.harmonic:
            raise ValueError("humming, resonant and harmonic must rise in that order")


class DecaySettings(Section, frozen=True):
    rate: Positive = 0.01
    floor: Share = 0.05
    active: Share = 0.5
    fading: Share = 0.15
    unknown_trust: Share = 0.5
    trusted: Share = 0.7
    trusted_factor: Positive = 0.5
    flamebond: Share = 0.9
    flamebond_factor: Positive = 0.1
    self_authored_factor: Positive = 0.5
    significant_motifs: tuple[str, ...] = ("identity", "becoming", "recursive_mirror")
    significant_factor: Positive = 0.3
    formative_valence: Share = 0.7
    formative_factor: Positive = 0.2
    weight_base: Positive = 4
    stale_days: Positive = 30

    def __post_init__(self) -> None:
        if not self.floor < self.fading < self.active < 1:
            raise ValueError("floor, fading and active must rise in that order, below 1")


class EchoSettings(Section, frozen=True):
    neighbours: Annotated[int, Meta(ge=5, le=100)] = 10
    echoes: Few = 3
    chain_length: Few = 5
    motifs: Few = 20
    commonest_motif: Share = 0.15
    kin_with_two_motifs: Share = 0.5
    kin_with_one_motif: Share = 0.6


class ReviewSettings(Section, frozen=True):
    confidence: Share = 0.5
    """The least confidence at which a contradiction is queued."""


class ReflectionSettings(Section, frozen=True):
    recent_days: Positive = 7
    gate: Share = 0.8
    """The least chance of being a lasting fact at which a logged sentence is promoted."""
    insights: Annotated[int, Meta(ge=0, le=100)] = 2
    """The most that one cycle proposes."""
    kept_insights: Count = 4
    """The most that core memory holds. Beyond that, a new one replaces the oldest."""
    largest_cluster: Annotated[int, Meta(ge=3, le=100)] = 8
    active_limit: Count = 500
    fresh_days: Positive = 30
    wake_up_memories: Few = 10
    wake_up_tokens: Count = 200


class ContextSettings(Section, frozen=True):
    budget: Count = 1_000
    """In tokens."""
    relevant: Share = 0.5
    """The least relevance at which a memory matches a prompt."""
    related: Share = 0.35
    """The least at which it may join a match."""
    working: Share = 1.0
    """The priority of each source."""
    semantic: Share = 0.9
    person: Share = 0.85
    motif: Share = 0.7
    historical: Share = 0.6
    old_days: Positive = 30
    short_tokens: Count = 75
    """A memory of no more than this is quoted whole at any age."""
    fidelity_hours: tuple[Positive, Positive, Positive, Positive] = (1, 24, 168, 720)
    """From each of these ages on, the share that is quoted and the most tokens."""
    fidelity_shares: tuple[Share, Share, Share, Share] = (0.75, 0.5, 0.25, 0.1)
    fidelity_tokens: tuple[Count, Count, Count, Count] = (300, 200, 100, 50)

    def __post_init__(self) -> None:
        if list(self.fidelity_hours) != sorted(self.fidelity_hours):
            raise ValueError("fidelity_hours must rise")


class AuthoringSettings(Section, frozen=True):
    resonance: Share = 0.7
    """Above this on arrival, a fragment is kept."""
    motifs: tuple[str, ...] = ()
    """Established, besides the significant ones and those that name a constellation."""
    least_motifs: Few = 3
    trust: Share = 0.8
    silence_depth: Annotated[float, Meta(ge=0)] = 3
    cascade: Share = 0.8
    moment: Share = 0.9


class Settings(Section, frozen=True):
    """A folder's `.garden/config.toml`."""

    weight: WeightSettings = field(default_factory=WeightSettings)
    resonance: ResonanceSettings = field(default_factory=ResonanceSettings)
    decay: DecaySettings = field(default_factory=DecaySettings)
    echoes: EchoSettings = field(default_factory=EchoSettings)
    review: ReviewSettings = field(default_factory=ReviewSettings)
    reflection: ReflectionSettings = field(default_factory=ReflectionSettings)
    context: ContextSettings = field(default_factory=ContextSettings)
    authoring: AuthoringSettings = field(default_factory=AuthoringSettings)


class ModelSettings(Section, frozen=True):
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    multilingual_encoder: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    nli: str = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
    multilingual_nli: str = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
    reranker: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    idle_minutes: Positive = 10


class LanguageModelSettings(Section, frozen=True):
    endpoint: Annotated[str, Meta(pattern=r"^https?://([\w.-]+|\[[\da-fA-F:]+\])(:\d{1,5})?(/\S*)?$")]
    """The base URL of an OpenAI-compatible API, such as http://127.0.0.1:8080/v1."""
    model: str = "default"
    key_variable: str = ""
    """The environment variable that holds the key. A local server needs none."""
    timeout_seconds: Positive = 60
    retries: Annotated[int, Meta(ge=0, le=10)] = 1
    max_tokens: Count = 1_000


class SharingSettings(Section, frozen=True):
    url: str
    name: str
    """What the folder itself is shared as, so that it is not told its own memories twice."""
    trust: dict[str, Share] = field(default_factory=dict)
    """By garden."""
    unknown_trust: Share = 0.5

    def __post_init__(self) -> None:
        if re.search(r"://[^/@]*:.*@|password=", self.url):
            raise ValueError("a password belongs in ~/.pgpass, not in the url")


class UserSettings(Section, frozen=True):
    """The user's own `config.toml`. A folder may come from a stranger, so it cannot name a model."""

    models: ModelSettings = field(default_factory=ModelSettings)
    language_model: LanguageModelSettings | None = None
    sharing: dict[str, SharingSettings] = field(default_factory=dict)
    """By folder."""
    keys: dict[str, str] = field(default_factory=dict)
    """The app's keys, by the id of their action."""


S = TypeVar("S", bound=Section)


def parse_settings(kind: type[S], text: str, source: str) -> S:
    try:
        return msgspec.convert(tomllib.loads(text), kind, strict=False)
    except tomllib.TOMLDecodeError as error:
        raise GardenError(f"{source} is not valid TOML: {error}. Correct that line.") from error
    except msgspec.ValidationError as error:
        raise GardenError(f"{source} has a wrong setting: {_explain(kind, str(error))}") from error


def _explain(kind: type[Section], complaint: str) -> str:
    reason, _, where = complaint.partition(" - at `$.")
    where = where.rstrip("`")
    unknown = re.match(r"Object contains unknown field `(.*)`", reason, re.S)
    if not unknown:
        return f"{where}: {reason[0].lower()}{reason[1:].replace('`', '')}. Correct or remove it."
    name = f"{where}.{unknown[1]}".lstrip(".")
    if name in UserSettings.__struct_fields__:
        return f"{name} can be named only in your own config folder. Move that section there."
    sections: dict[str, dict[str, object]] = msgspec.to_builtins(kind())
    known = [*sections, *(f"{section}.{key}" for section, keys in sections.items() for key in keys or ())]
    close = difflib.get_close_matches(name, known, n=1)
    return f"{name} does not exist. " + (f"Did you mean {close[0]}?" if close else "Remove it.")
