"""Settings, from a TOML file and MODGATE_SECTION__KEY variables."""

import os
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import (
    BaseSettings,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
)

from bot.errors import ModgateError
from bot.escape import one_line

DEFAULT_CONFIG = Path("config.toml")
MAX_CONFIG_BYTES = 2**20
_NOT_A_SETTING = "is not a setting. See config.example.toml for the names."


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def community_name(value: object) -> object:
    """`/r/Books/` as `books`."""
    name = _lower(value)
    return name.strip("/").removeprefix("r/") if isinstance(name, str) else name


def _web_address(value: str) -> str:
    if not value.startswith(("http://", "https://")):
        raise ValueError("must start with http:// or https://")
    return value.rstrip("/")


AnyCase = BeforeValidator(_lower)
Share = Annotated[float, Field(gt=0, lt=1)]
WebAddress = Annotated[str, AfterValidator(_web_address)]
Mode = Literal["silent", "shadow", "enforce"]
Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, hide_input_in_errors=True, allow_inf_nan=False
    )


class RedditApp(Section):
    """PRAW's own names. `init` starts from this, before there is a login."""

    client_id: str
    client_secret: SecretStr = SecretStr("")
    refresh_token: SecretStr | None = None
    username: str | None = None
    password: SecretStr | None = None
    user_agent: str = "self-hosted:modgate:0.1"
    redirect_uri: str = "http://localhost:8080"
    oauth_url: WebAddress = "https://oauth.reddit.com"
    reddit_url: WebAddress = "https://www.reddit.com"
    timeout: float = Field(16, gt=0)


class RedditSettings(RedditApp):
    @model_validator(mode="after")
    def _can_log_in(self) -> Self:
        if not (self.refresh_token or (self.username and self.password)):
            raise ValueError("needs refresh_token, or username and password; run `modgate init`")
        return self


class ModelSettings(Section):
    """Any OpenAI-compatible server. Without a `name`, the precedent auditor serves."""

    name: str | None = None
    base_url: WebAddress = "https://api.openai.com/v1"
    api_key: SecretStr | None = None
    timeout: float = Field(60, gt=0)
    concurrency: int = Field(48, ge=1, le=512)
    requests_per_minute: int | None = Field(None, ge=1)
    max_output_tokens: int = Field(400, ge=50)
    reasoning_effort: str | None = None
    extra_body: dict[str, Any] = {}
    # US dollars. Prices are per million tokens, and default to the model's list price if known.
    daily_spend_cap: float = Field(2.0, ge=0)
    input_price: float | None = Field(None, ge=0)
    cached_price: float | None = Field(None, ge=0)
    output_price: float | None = Field(None, ge=0)

    @model_validator(mode="after")
    def _is_named(self) -> Self:
        if not self.name and "base_url" in self.model_fields_set:
            raise ValueError("has a base_url but no name; add the model's name")
        return self


class PrecedentSettings(Section):
    embedding_model: str = "Xenova/all-MiniLM-L6-v2"
    window: int = Field(10_000, ge=1, le=100_000)


class StoreSettings(Section):
    url: SecretStr = SecretStr("sqlite:///data/modgate.db")
    retention_days: int = Field(90, ge=1)


class GateSettings(Section):
    min_di: Share = 0.90
    max_ai: Share = 0.15
    max_dissent: Share = 0.05
    max_probe_failure: Share = 0.20
    confidence: float = Field(0.95, ge=0.5, lt=1)
    min_stability: float = Field(0.5, ge=0, le=1)
    min_live_blind: int = Field(25, ge=1)
    min_own_blind: int = Field(25, ge=1)
    blind_share_shut: float = Field(0.5, gt=0, le=1)
    blind_share_open: float = Field(0.1, gt=0, le=1)
    first_probes: int = Field(50, ge=1)
    probe_every: int = Field(20, ge=1)
    max_reversals: int | None = Field(None, ge=1)
    reversal_window: int | None = Field(None, ge=1)
    reaudit_cases: int = Field(500, ge=0)
    bands: bool = True
    link_removals: bool = True

    @property
    def audit_goals(self) -> tuple[float | None, float | None]:
        """`min_di` and `max_ai`, where they bar anything."""
        return (None, None) if self.bands else (self.min_di, self.max_ai)

    @property
    def reversal_limit(self) -> tuple[int, int]:
        """So many reversals within so many actions shut. Unless set, twice the tolerance."""
        if self.max_reversals or self.reversal_window:
            return self.max_reversals or 2, self.reversal_window or 20
        count = max(2, round(40 * self.max_dissent))
        return count, max(count, round(count / (2 * self.max_dissent)))


class WatchSettings(Section):
    poll_seconds: float = Field(15, gt=0)
    rules_minutes: float = Field(60, gt=0)
    backfill_days: int = Field(90, ge=0)


class ConsoleSettings(Section):
    host: str = "127.0.0.1"
    port: int = Field(8765, ge=0, le=65535)
    public_url: WebAddress | None = None
    with_run: bool = False


class ServiceSettings(Section):
    metrics_host: str = "127.0.0.1"
    metrics_port: int | None = Field(None, ge=1, le=65535)
    log_level: Annotated[Literal["debug", "info", "warning", "error"], AnyCase] = "info"
    log_format: Annotated[Literal["text", "json"], AnyCase] = "text"


class CommunitySettings(Section):
    name: Annotated[
        str, Field(pattern=r"^[a-z0-9][a-z0-9_-]{1,40}$"), BeforeValidator(community_name)
    ]
    mode: Annotated[Mode, AnyCase] = "shadow"
    trace: Annotated[Literal["report", "note", "comment"], AnyCase] = "report"
    wiki_pages: tuple[str, ...] = ()
    other_bots: tuple[str, ...] = ()
    people: tuple[str, ...] = ()
    # Where set, these outrank [gate].
    max_dissent: Share | None = None
    bands: bool | None = None
    link_removals: bool | None = None
    # Each of these widens what `enforce` may do.
    allow_approvals: bool = False
    allow_publishing_filtered: bool = False
    allow_precedent_auditor: bool = False
    removal_notice: Annotated[Literal["none", "comment", "modmail"], AnyCase] = "none"
    # Brakes. Rules are named by id or title.
    max_actions_per_hour: int = Field(20, ge=0)
    max_actions_per_day: int = Field(100, ge=0)
    exempt_users: tuple[str, ...] = ()
    exempt_flairs: tuple[str, ...] = ()
    enforce_rules: tuple[str, ...] | None = None
    human_only_rules: tuple[str, ...] = ()
    timezone: str = "UTC"
    report_day: Annotated[Weekday, AnyCase] = "mon"
    report_hour: int = Field(9, ge=0, le=23)

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, value: str) -> str:
        try:
            ZoneInfo(value)
        except (KeyError, ValueError, OSError):
            raise ValueError("is not a time zone; use a name such as Europe/Berlin") from None
        return value


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="MODGATE_",
        env_nested_delimiter="__",
        env_ignore_empty=True,
        extra="forbid",
        frozen=True,
        hide_input_in_errors=True,
    )

    reddit: RedditSettings | None = None
    model: ModelSettings = ModelSettings()
    precedents: PrecedentSettings = PrecedentSettings()
    store: StoreSettings = StoreSettings()
    gate: GateSettings = GateSettings()
    watch: WatchSettings = WatchSettings()
    console: ConsoleSettings = ConsoleSettings()
    service: ServiceSettings = ServiceSettings()
    community: tuple[CommunitySettings, ...] = ()

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings  # the environment overrides the file

    @field_validator("community")
    @classmethod
    def _named_once(cls, value: tuple[CommunitySettings, ...]) -> tuple[CommunitySettings, ...]:
        names = [community.name for community in value]
        if repeated := {name for name in names if names.count(name) > 1}:
            raise ValueError(f"names r/{min(repeated)} twice; keep one")
        return value

    def of(self, name: str) -> CommunitySettings:
        """One community's settings; the defaults for one that is stored but not configured."""
        for community in self.community:
            if community.name == name:
                return community
        return CommunitySettings(name=name)

    def gate_of(self, name: str) -> GateSettings:
        """The gate's settings, with what this community's team has chosen for itself."""
        chosen = self.of(name).model_dump(include=set(GateSettings.model_fields), exclude_none=True)
        return self.gate.model_copy(update=chosen) if chosen else self.gate


def load_settings(path: Path | None) -> Settings:
    """Read `path`, or config.toml where there is one, and then the environment."""
    source = path or DEFAULT_CONFIG
    try:
        values = _read_toml(source) if path or source.exists() else {}
        _refuse_unknown_sections(values, source)
        return Settings(**values)
    except OSError as error:
        raise ModgateError(
            f"Cannot read {source}: {error.strerror}. Check the path, or run `modgate init`."
        ) from None
    except UnicodeDecodeError:
        raise ModgateError(f"{source} is not UTF-8 text. Save it again as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise ModgateError(
            f"{source} is not valid TOML: {error}. Write it as in config.example.toml, "
            "without curly quotes or non-breaking spaces."
        ) from None
    except RecursionError:
        raise ModgateError(f"{source} is nested too deeply. See config.example.toml.") from None
    except SettingsError as error:
        raise ModgateError(f"A MODGATE_ variable cannot be read: {error}.") from None
    except ValidationError as error:
        raise ModgateError(
            f"Bad setting in {source} or a MODGATE_ variable: {_why(error)}"
        ) from None


def _read_toml(source: Path) -> dict[str, Any]:
    if source.stat().st_size > MAX_CONFIG_BYTES:
        raise ModgateError(f"{source} is over the limit of 1 MB for settings. Check the path.")
    return tomllib.loads(source.read_text("utf-8-sig"))


def _refuse_unknown_sections(values: dict[str, Any], source: Path) -> None:
    # pydantic ignores a variable of an unknown section, and obeys keys such as _env_prefix.
    names = {f"In {source}, {key}": key for key in values} | {
        name: name.removeprefix("MODGATE_").partition("__")[0].lower()
        for name in os.environ
        if name.startswith("MODGATE_") and "__" in name
    }
    for name, section in names.items():
        if section not in Settings.model_fields:
            raise ModgateError(f"{one_line(name)} {_NOT_A_SETTING}")


def _why(error: ValidationError) -> str:
    # A misspelt key also leaves the right one missing, so it is the better thing to name.
    first = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
    key = ".".join(one_line(part) for part in first["loc"] if isinstance(part, str))
    if first["type"] == "extra_forbidden":
        return f"{key} {_NOT_A_SETTING}"
    if first["type"] == "missing":
        return f"{key} is missing."
    if key == "community" and first["type"] == "tuple_type":
        return "write each community as [[community]], with double brackets."
    if first["type"] == "tuple_type":
        return f'{key} must be a list, such as ["one", "two"].'
    if key == "community.name":
        return f"{key} is not a subreddit's name; use letters, digits and _, as in its address."
    if first["type"] == "value_error":
        return f"{key} {first['msg'].removeprefix('Value error, ')}."
    return f"{key}: {first['msg']}."
