"""Every option, its default and its help text."""

import difflib
from typing import Literal

from pydantic import Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict

from phasemem import config
from phasemem.config.layers import DEFAULT_MODEL, FLAGS, MOST_SECONDS, MULTILINGUAL_MODEL, USER_ONLY
from phasemem.errors import SettingsError, UsageError


class Settings(BaseSettings):
    model_config = SettingsConfigDict(frozen=True, extra="ignore", coerce_numbers_to_str=True)

    enabled: bool = Field(
        False,
        description="Run hooks. When off, a hook does nothing, creates nothing and prints nothing. "
        "Commands that you type work regardless.",
    )
    disabled: bool = Field(False, description="Switch hooks off even where `enabled` is on.")
    memory_mode: Literal["augment", "kg_backend", "replace"] = Field(
        "augment", description="How the palace and GSD's native memory share a brief. See Memory modes."
    )
    wing: str | None = Field(
        None,
        max_length=128,
        pattern=r"^\w[\w .'+@-]*$",
        description="This project's part of the palace. By default `project_code`, else the name of the "
        "repository's folder.",
    )
    project_code: str | None = Field(
        None, description="GSD's top-level key of the same name. Names the wing when `wing` is not set."
    )
    recall_on_discuss: bool = Field(True, description="Print a brief at `discuss:pre`.")
    recall_on_plan: bool = Field(True, description="Write MEMORY-RECALL.md at `plan:pre`.")
    capture_artifacts: bool = Field(
        True,
        description="File artifacts at hooks and before a recall. When off, only `capture` and `sync` do.",
    )
    mirror_kg: bool = Field(True, description="Keep facts. Turning it on again fills in those that were missed.")
    cross_project_tunnels: bool = Field(
        False,
        description="Open tunnels to other projects at ship, and follow them in recall. In a repository's file it "
        "takes effect once you run `phasemem init` there.",
    )
    diary_journal: bool = Field(True, description="Write a diary entry for each shipped phase.")
    auto_capture_hooks: bool = Field(
        False, description="Catch up, and mine `mine_dir`, when the host stops or compacts a conversation."
    )
    catch_up_before_compaction: bool = Field(
        True, description="Off: nothing is caught up at compaction. In Pi this needs no `auto_capture_hooks`."
    )
    compaction_deadline_s: float = Field(
        30, gt=0, description="Longest that catching up before compaction may take; `deadline_s` also applies."
    )
    mine_dir: str | None = Field(
        None,
        description="A folder of documents to file when the host stops or compacts a conversation. "
        "A repository may only name one of its own.",
    )
    recall_each_turn: bool = Field(False, description="Recall on each prompt in Claude Code and Pi.")
    recall_on_read: bool = Field(
        True,
        description="In Claude Code and Pi, tell an agent that reads a file what is important about it. "
        "It takes effect once you run `phasemem init` or `install` in that repository.",
    )
    recall_on_error: bool = Field(
        True, description="In the same way, tell an agent whose command fails how that trouble was fixed before."
    )
    handoff: bool = Field(False, description="Write a handoff in the diary before a conversation is compacted.")
    save_reminder_every: int = Field(15, ge=0, description="Messages between Pi's reminders to save; 0 for none.")
    rooms: tuple[str, ...] = Field(
        ("invariants", "decisions"),
        max_length=16,
        description="Notes in rooms whose names start with these come first in the wake-up.",
    )
    read_only: bool = Field(False, description="Recall and search work; every write to the palace is refused.")
    recall_budget: int = Field(
        config.DEFAULT_RECALL_BUDGET,
        ge=config.LEAST_RECALL_BUDGET,
        description="Characters in the whole of MEMORY-RECALL.md; 500 or more.",
    )
    review_in_loop: bool = Field(
        True, description="Hand the host's model a review sheet at `discuss:post`, at `plan:pre` and at ship."
    )
    review_budget: int = Field(16_000, ge=4000, description="Characters in a review sheet; 4000 or more.")
    deadline_s: float = Field(
        config.DEFAULT_DEADLINE_S,
        gt=0,
        le=MOST_SECONDS,
        description="Longest that a hook may take, and that any command waits for a lock. "
        "Unfinished catch-up resumes next time, newest phases first.",
    )
    palace: str | None = Field(
        None,
        repr=False,
        description="The store's folder, or a `postgresql://` URL, which no repository's file may give. "
        "By default `palace` in the data folder. A relative path starts at the "
        "project's root (in a flag: at the working folder; in the user's file: at that file).",
    )
    share_in_git: bool = Field(
        False, description="Also keep notes, rulings and the diary as files under `.planning/memory/`."
    )
    mempalace_palace: str | None = Field(
        None, description="The folder of an official MemPalace to mirror into and recall from."
    )
    mempalace_transport: Literal["auto", "mcp", "cli"] = Field(
        "auto",
        description="How MemPalace is searched. `auto` is `cli` where `CI` is set, else `mcp`. Writes always use MCP.",
    )
    mempalace_python: str | None = Field(None, description="The Python that has MemPalace.")
    mempalace_venv: str | None = Field(
        None, description="MemPalace's virtual environment. Else `~/.mempalace/venv`, then PATH."
    )
    model: str = Field(
        DEFAULT_MODEL,
        description="The embedding model: a Hugging Face name, `multilingual`, a folder that holds `tokenizer.json` "
        "and an ONNX or safetensors file, or `none` for keywords alone.",
    )
    hub: bool = Field(
        True, description="Start and use the hub. Off where `CI` is set, unless you switch it on yourself."
    )
    hub_idle_s: float = Field(
        config.DEFAULT_HUB_IDLE_S, gt=0, le=MOST_SECONDS, description="How long the hub stays after its last request."
    )

    mcp_token: str | None = Field(
        None, min_length=16, repr=False, description="The token of `mcp --http`. By default a new one each time."
    )
    log_file: str | None = Field(None, description="A file that also gets a line for each event of a conversation.")
    log_level: Literal["debug", "info", "warn", "error"] = Field("info", description="What goes into `log_file`.")

    @field_validator("rooms", mode="before")
    @classmethod
    def _with_commas(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        return [room.strip() for room in value.split(",") if room.strip()]

    @field_validator("model")
    @classmethod
    def _by_nickname(cls, value: str) -> str:
        return MULTILINGUAL_MODEL if value.lower() == "multilingual" else value

    @field_validator("memory_mode", "log_level", "mempalace_transport", mode="before")
    @classmethod
    def _any_spelling(cls, value: object) -> object:
        return value.lower().replace("-", "_") if isinstance(value, str) else value

    @field_validator("deadline_s", "hub_idle_s", mode="before")
    @classmethod
    def _no_switch_for_a_number(cls, value: object) -> object:
        """Pydantic would read true as one second, but refuses the word."""
        return str(value) if isinstance(value, bool) else value

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        # Everything arrives as layers. A hook must collect them without pydantic, and in a hub it is the caller's
        # environment and files that count, not this process's.
        return (init_settings,)


def load(layers: list[config.Layer]) -> Settings:
    """Validate the layers into settings. An error names the key and its origin, never the value."""
    values: dict[str, object] = {}
    origins: dict[str, str] = {}
    for layer in reversed(layers):
        if layer.error:
            raise SettingsError(layer.error)
        for key, value in layer.values.items():
            if key in Settings.model_fields and (layer.trusted or key not in USER_ONLY):
                values[key] = value
                origins[key] = layer.origin
            elif layer.origin == FLAGS:
                raise UsageError(f"there is no setting {key}{_suggestion(key)}; see CONFIGURATION.md")
    values["palace"] = config.palace(layers)
    try:
        return Settings(**values)  # type: ignore[arg-type]
    except ValidationError as error:
        raise _explained(error, origins) from None


def _explained(error: ValidationError, origins: dict[str, str]) -> UsageError | SettingsError:
    fault = error.errors(include_input=False)[0]
    key = str(fault["loc"][0])
    advice = "use letters, digits, spaces and . _ -" if "pattern" in fault["type"] else fault["msg"]
    message = f"{key} in {origins[key]} is not valid: {advice[0].lower()}{advice[1:]}"
    return UsageError(message) if origins[key] == FLAGS else SettingsError(message)


def ignored(layers: list[config.Layer]) -> list[str]:
    """What was set to no effect. Other programs own keys in the `mempalace` namespace, so those pass."""
    notes = []
    for layer in layers:
        for key in layer.values:
            if key in USER_ONLY and not layer.trusted:
                notes.append(f"{key} in {layer.origin} is ignored: a repository's file may not choose it")
            elif key not in Settings.model_fields and "mempalace.*" not in layer.origin:
                notes.append(f"{key} in {layer.origin} is not a setting{_suggestion(key)}")
    return notes


def _suggestion(key: str) -> str:
    close = difflib.get_close_matches(key, Settings.model_fields, n=1)
    return f" (did you mean {close[0]}?)" if close else ""
