"""A small artifact of each kind, for the fuzzer and the property tests to start from."""

ARTIFACTS = {
    "context": "<decisions>\n- **D-02:** Count at dawn. Supersedes Phase 1 D-01..D-03 only for ferries.\n"
    "- ~~**D-03:** Oil lamps~~ [SUPERSEDED by D-02]\n\n| Id | Choice |\n|--|--|\n| D-04 | D-01 被 D-02 取代 |\n",
    "summary": "---\nphase: 2\nrequires: &a [01-lamps]\naffects: *a\nkey-files: {created: [a/b.py]}\n"
    "decisions:\n  - id: D-01\n    what: >\n      Count lamps\n---\n## Issues\n- Drift. Fixed by one clock\n",
    "plan": "---\nfiles_modified: [src/lamp.py]\n---\n<objective>\nCount lamps per D-01\n</objective>\n",
    "uat": '## Gaps\n\n- truth: "Lamps light"\n  status: fixed\n  root_cause: Damp wicks\n  fix: Dry them\n',
    "verification": "---\ngaps:\n  - truth: Lamps light\n    reason: Damp wicks\n---\n## Gaps\n- Dim lamps\n",
    "debug": "---\nstatus: resolved\n---\n## Resolution\nroot_cause: Damp wicks\nfix: Dry them\n",
    "research": "## Pitfalls\n### Pitfall 1: Damp wicks\n**What goes wrong:** Smoke\n**Phase to address:** Phase 2\n"
    "## What NOT to Use\n- Gas: it leaks\n## Open Questions\n1. **Which oil?**\n",
    "discussion": "## Fuel\n| Option | Selected |\n|-|-|\n| Oil | yes |\n| Gas | |\n\n**User's choice:** Oil\n",
    "spec": "## Boundaries\n**Out of scope:**\n- Gas: it leaks\n## Prohibitions\n- Never refill a lit lamp\n",
    "project": "## Out of Scope\n- Gas: it leaks\n## Key Decisions\n| Decision | Outcome |\n|-|-|\n| Oil | Good |\n",
    "todo": "---\ntitle: Dry the wicks\n---\n## Problem\nThey smoke\n",
    "backlog": "## From Plan 02\n- **Soot:** It dims the panes\n## L-01: Posts lean\nTwo of them do.\n",
    "learnings": "## Lessons\n### Wicks get damp\n**Source:** 02-01-PLAN.md\n",
    "instructions": "# Rules\n## Commands\nAlways:\n- Run `make lamps`\n",
    "document": "# Lamps\nStatus: accepted\n## Decision\nWe use oil.\n",
    "note": "Count at dawn; this replaces Phase 1 D-01.\nRationale: Dusk is busy\n",
}
