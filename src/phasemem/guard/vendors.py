"""Credentials that are known by their shape alone, whatever they are given to."""

import re
from collections.abc import Iterator

from phasemem.guard import values
from phasemem.guard.lines import Found, Lines

#: For each kind: words of which a match's line has one, and its pattern.
_SHAPES = {
    "AWS access key": ("akia asia", r"(?:AKIA|ASIA)(?P<value>[A-Z\d]{16})\b"),
    "GitHub token": ("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"g(?:h[pousr]|ithub_pat)_(?P<value>\w{30,255})"),
    "GitLab token": ("glpat-", r"glpat-(?P<value>[\w-]{20,255})"),
    "API key": ("sk-", r"sk-(?=[\w-]{0,120}?[A-Za-z\d]{16})(?P<value>[\w-]{20,255})"),
    "Groq key": ("gsk_", r"gsk_(?P<value>[A-Za-z\d]{32,255})"),
    "Stripe key": ("k_live_ k_test_ whsec_", r"(?:[sr]k_(?:live|test)|whsec)_(?P<value>[A-Za-z\d]{16,255})"),
    "Hugging Face token": ("hf_", r"hf_(?P<value>[A-Za-z\d]{30,255})"),
    "Google key": ("aiza ya29. gocspx-", r"(?:AIza|ya29\.|GOCSPX-)(?P<value>[\w-]{24,255})"),
    "npm token": ("npm_", r"npm_(?P<value>[A-Za-z\d]{30,255})"),
    "PyPI token": ("pypi-", r"pypi-(?P<value>AgE[\w-]{40,255})"),
    "SendGrid key": ("sg.", r"SG\.(?P<value>[\w-]{16,40}\.[\w-]{30,80})"),
    "Slack token": ("xox xapp-", r"x(?:ox[abeprs]|app)-(?P<value>\d[\w-]{16,255})"),
    "Telegram token": (":aa", r"(?:bot)?\d{8,12}:(?P<value>AA[\w-]{30,40})"),
    "webhook address": (
        "hooks.slack api/webhooks",
        r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/(?P<value>[\w/-]{30,255})",
    ),
    "JSON web token": ("eyj", r"eyJ[\w-]{8,400}\.eyJ[\w-]{4,4000}\.(?P<value>[\w-]{16,255})"),
}
#: Between the head and the body there may be line breaks, a quotation's or a comment's marks, and PEM's headers.
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:\\n|[\s>#\"']|[A-Za-z-]{1,20}: [^\n]{0,80}\n){0,40}"
    r"(?P<value>[A-Za-z\d+/=]{12,})"
)
_LEAST_DISTINCT_IN_A_KEY = 7


def find(lines: Lines) -> Iterator[Found]:
    """The first of each kind."""
    yield from _private_key(lines.text)
    for kind, (hints, pattern) in _SHAPES.items():
        for index in lines.holding(hints.split()):
            matches = re.finditer(rf"(?<![A-Za-z\d]){pattern}", lines.all[index])
            if any(_is_issued(match["value"]) for match in matches):
                yield Found(kind, index)
                break


def _is_issued(value: str) -> bool:
    return not values.is_stand_in(value) and bool(re.search(r"[A-Z\d]", value))


def _private_key(text: str) -> Iterator[Found]:
    if "PRIVATE KEY" not in text:
        return
    for key in re.finditer(_PRIVATE_KEY, text):
        if len(set(key["value"])) >= _LEAST_DISTINCT_IN_A_KEY:
            yield Found("private key", text.count("\n", 0, key.start()))
            return
