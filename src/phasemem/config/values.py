"""Written by `make docs` from `settings.py`, to be had without loading pydantic. Edit that, not this."""

from typing import NamedTuple


class Values(NamedTuple):
    enabled: bool = False
    disabled: bool = False
    memory_mode: str = "augment"
    wing: str | None = None
    project_code: str | None = None
    recall_on_discuss: bool = True
    recall_on_plan: bool = True
    capture_artifacts: bool = True
    mirror_kg: bool = True
    cross_project_tunnels: bool = False
    diary_journal: bool = True
    auto_capture_hooks: bool = False
    catch_up_before_compaction: bool = True
    compaction_deadline_s: float = 30
    mine_dir: str | None = None
    recall_each_turn: bool = False
    recall_on_read: bool = True
    recall_on_error: bool = True
    handoff: bool = False
    save_reminder_every: int = 15
    rooms: tuple[str, ...] = ("invariants", "decisions")
    read_only: bool = False
    recall_budget: int = 8000
    review_in_loop: bool = True
    review_budget: int = 16000
    deadline_s: float = 10.0
    palace: str | None = None
    share_in_git: bool = False
    mempalace_palace: str | None = None
    mempalace_transport: str = "auto"
    mempalace_python: str | None = None
    mempalace_venv: str | None = None
    model: str = "Xenova/all-MiniLM-L6-v2"
    hub: bool = True
    hub_idle_s: float = 900.0
    mcp_token: str | None = None
    log_file: str | None = None
    log_level: str = "info"
