"""The write guard: what must never be stored. A refusal names a line and a kind, never a value."""

import base64
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from phasemem.text import front_matter


@dataclass(frozen=True, slots=True)
class Refusal:
    kind: str
    line: int
    #: The author asked for this text to be left out, which also withdraws what was filed of it.
    opted_out: bool = False

    @property
    def reason(self) -> str:
        if self.opted_out:
            return f"line {self.line} is marked {self.kind}"
        return f"line {self.line} holds a credential ({self.kind}); replace it with a placeholder"


_NO_MEMORY = re.compile(r"\s*\[no-memory\]", re.I)
_NOT_RETAINED = re.compile(
    r"""^["']?retain["']?[ \t]*:[ \t]*["']?(?:false|no|off|0)["']?[ \t]*(?:#.*)?$""", re.I | re.M
)

_STAND_IN = re.compile(
    r"[<>{}\[\]…]|\.\.\.|\*\*\*|x{4}|0{8}|example|placeholder|change.?me|redacted|dummy"
    r"|(?<![a-z])(?:fake|mock|sample|your|test|invalid|unknown|here)(?![a-z])",
    re.I,
)
#: Words of which throwaway passwords are made: `password123`, `wrongpass`, `my-secret`.
_STOCK_WORDS = re.compile(
    r"pass(?:word|wort|wd|phrase)?|pwd?|secret|senha|tok(?:en)?|key|api|access|admin|user|root|guest|test(?:ing)?|demo"
    r"|wrong|correct|strong|valid|new|old|my|the|some|dev|local|default|hardcoded|postgres|mysql|redis|db|app"
    r"|foo|bar|baz|abc|xyz|[\d\W_]",
    re.I,
)
_CODE = re.compile(
    r"[A-Za-z_]\w*(?:(?:\.|::|->)[A-Za-z_]\w*)+|[A-Z][A-Z\d]*(?:_[A-Z\d]+)+|[a-z]+\d{0,3}(?:_[a-z]+\d{0,3})+"
)
_NAMES_ITSELF = re.compile(r"[a-z]+(?:[-_][a-z]+(?:\d[a-z]+)?)+")
_PATH_OR_DATE = re.compile(
    r"[~.]{0,2}/[\w./-]+|[\w./-]+\.[a-z]{1,4}(?::\d+)?|\w+://.*|\d{4}-\d\d-\d\d.*|[A-Z]+(?:-\d+)+"
)
_COOKIE_VALUE = re.compile(r"=(?P<value>(?!%)[\w.%+/-]{16,512})")
#: `$(command)`, `$.path`, `$1`, a price, a hash such as `$2b$12$`; `%NAME%`, `%(name)s`, `%s`.
_SUBSTITUTION = re.compile(r"\$+(?:[(.]|\d+(?!\w)|[\w-]+\$)|%+(?:\w*\(|[\w.:-]+%|[\d.$+-]*[a-z]\b)")


def _is_real(value: str) -> bool:
    return len(set(value)) > 3 and not _STAND_IN.search(value) and bool(_STOCK_WORDS.sub("", value))


def _is_password(value: str) -> bool:
    if value.isascii() and value.isdigit():
        return _is_chosen_number(value)
    return _is_real(value) and not (value[0] in "$%" and _is_variable(value))


def _is_chosen_number(digits: str) -> bool:
    """Not `12345678`, `11223344` or `20242024`, nor an amount such as `604800` or `1048576`."""
    counts = all((int(a) - int(b)) % 10 in (0, 1, 9) for a, b in pairwise(digits))
    is_amount = digits.endswith("00") or int(digits).bit_count() == 1
    return len(digits) >= 6 and len(set(digits)) > 3 and not (counts or is_amount or digits in (digits * 2)[1:-1])


def _is_variable(value: str) -> bool:
    """Whether what follows a `$` or a `%` reads as a name that someone would give."""
    name, after = re.split(r"(\W|$)", value.lstrip("$%"), maxsplit=1)[:2]
    if _SUBSTITUTION.match(value) or re.search(r"_|pass|pw|secret|token|key|user", name, re.I):
        return True
    is_name = bool(re.fullmatch(r"[^\W\d]+\d*[^\W\d]*", name))
    return is_name and (name.isupper() or (value[0] == "$" and after in ".:/@\\-(,;"))


def _is_random(value: str) -> bool:
    """Whether some stretch of `value` looks generated, rather than made of words and numbers."""
    for run in re.findall(r"[A-Za-z\d+/]{12,}", value):
        pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", run)
        if len(pieces) >= 5 and len(run) / len(pieces) < 3.6:
            return True
    return bool(re.fullmatch(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[\da-f]{32,}", value, re.I))


def _vendor_token(match: re.Match[str]) -> bool:
    return _is_real(match["value"]) and bool(re.search(r"[A-Z\d]", match["value"]))


def _generated(match: re.Match[str]) -> bool:
    value = match["value"]
    return _is_real(value) and _is_random(value) and not _PATH_OR_DATE.fullmatch(value)


def _cookie(match: re.Match[str]) -> bool:
    return any(map(_generated, _COOKIE_VALUE.finditer(match["value"])))


def _url_password(match: re.Match[str]) -> bool:
    value = match["value"]
    return _is_password(value) and value != match["user"] and not re.fullmatch(r"[A-Z]+(?:_[A-Z]+)+", value)


def _password(match: re.Match[str]) -> bool:
    value = match["quoted"] or match["bare"].rstrip(".:*")
    if not _is_password(value) or _PATH_OR_DATE.fullmatch(value) or (not match["quoted"] and _CODE.fullmatch(value)):
        return False
    if _NAMES_ITSELF.fullmatch(value) and re.search("token|secret|pass", value):
        return False
    if value.isascii() and value.isdigit():
        # A word after it makes it a count, as does a name such as `second_pass`.
        is_counting = match["bare"] and re.match(r" [^\W\d]", match.string[match.end() : match.end() + 2])
        return match["name"] != "_pass" and (match["sign"] == "=" or not is_counting)
    if re.search(r"[^\W\d]", value) and re.search(r"\d", value):
        return not re.fullmatch(r"(?i)(?:argon|bcrypt|pbkdf|sha|base|aes|utf|md)[\w-]*|\d+[\w-]*[a-z]{3}", value)
    # Without a digit, only a literal is told from prose: a quoted value, or a line of a .env file.
    literal = match["quoted"] or (match["sign"] == "=" and match["name"].isupper())
    return bool(literal) and len(value) >= 12 and not _CODE.fullmatch(value)


def _basic(match: re.Match[str]) -> bool:
    try:
        user, colon, password = base64.b64decode(match["value"] + "==").decode().partition(":")
    except ValueError:  # Not base64, or not of UTF-8.
        return False
    return bool(colon) and user != password and _is_password(password)


def _key_body(match: re.Match[str]) -> bool:
    return len(set(match["value"])) > 6


#: Each kind's hints (see `_Rule`) and its pattern.
_VENDORS = {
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
    "webhook address": (
        "hooks.slack api/webhooks",
        r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/(?P<value>[\w/-]{30,255})",
    ),
    "JSON web token": ("eyj", r"eyJ[\w-]{8,400}\.eyJ[\w-]{4,4000}\.(?P<value>[\w-]{16,255})"),
}
_SIGN = r"""["'`*]{0,3}[ \t]{0,8}(?P<sign>=>|:=|[:=])[ \t*]{0,8}"""


@dataclass(frozen=True, slots=True)
class _Rule:
    kind: str
    #: One of these is in the lower-cased line of every match; other lines are never searched.
    hints: str
    pattern: str
    confirms: Callable[[re.Match[str]], bool]


_RULES = (
    *(_Rule(kind, hints, rf"(?<![A-Za-z\d]){body}", _vendor_token) for kind, (hints, body) in _VENDORS.items()),
    _Rule(
        "password in a URL",
        "://",
        # Digits and then a separator are a port. Of several `@`, the last one ends the password.
        r"""://(?P<user>[^\s/:]{0,128}):(?!\d{1,5}[?#,;)|])(?P<value>[^\s/"`]{1,256}?)@(?=[\w\[])(?![\w!$%^&*+~-]{0,64}@)""",
        _url_password,
    ),
    _Rule("bearer token", "bearer", r"(?i:bearer)[ \t]{1,8}(?P<value>[\w.~+/=-]{16,512})", _generated),
    _Rule("Authorization header", "authorization", r"(?i:basic)[ \t]{1,8}(?P<value>[A-Za-z\d+/]{8,512})", _basic),
    _Rule(
        "Authorization header",
        "authorization",
        rf"""(?i:authorization){_SIGN}["']?(?:\w{{1,12}} )?(?P<value>[\w.~+/=-]{{16,512}})""",
        _generated,
    ),
    _Rule("cookie", "cookie", r"(?i:cookie): (?P<value>.{1,4096})", _cookie),
    _Rule(
        "password",
        "password passwd passphrase pwd _pass",
        rf"""(?P<name>(?i:passw(?:or)?d|passphrase|(?<=[_;])pwd|_pass)){_SIGN}"""
        r"""(?:["'`](?P<quoted>[^\s"'`]{6,128})["'`]|(?P<bare>[^\s"'`,;()|]{6,128})(?![^\s"'`,;)|]))""",
        _password,
    ),
    _Rule(
        "secret or token",
        "secret token key credential session",
        r"(?i:secret|token|credentials?|session(?:_?id)?|(?:api|access|secret|private|signing|account|encryption"
        rf"""|master|auth)[ _-]?key(?:_base)?){_SIGN}["'`]?(?P<value>[\w.~+/=-]{{16,512}})""",
        _generated,
    ),
)
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:\\n|[\s>#\"']|[A-Za-z-]{1,20}: [^\n]{0,80}\n){0,40}"
    r"(?P<value>[A-Za-z\d+/=]{12,})"
)


def check(text: str) -> Refusal | None:
    """Why `text` may not be stored, or None when it may."""
    if marked := _NO_MEMORY.match(text):
        return Refusal("[no-memory]", _line(text, marked.end()), opted_out=True)
    first_line = (0, len(text.partition("\n")[0]))
    for start, end in (first_line, *((span.start, span.end) for span in front_matter.lookalikes(text))):
        if marked := _NOT_RETAINED.search(text, start, end):
            return Refusal("retain: false", _line(text, marked.start()), opted_out=True)
    return credential(text)


def credential(text: str) -> Refusal | None:
    """The first credential in `text`."""
    return min(_credentials(text), key=lambda refusal: refusal.line, default=None)


def _credentials(text: str) -> Iterator[Refusal]:
    if key := next(filter(_key_body, _PRIVATE_KEY.finditer(text)), None):
        yield Refusal("private key", _line(text, key.start()))
    lines, lowered = text.split("\n"), text.lower()
    for rule in _RULES:
        for number in sorted({n for hint in rule.hints.split() if hint in lowered for n in _lines_with(hint, lowered)}):
            if any(map(rule.confirms, re.finditer(rule.pattern, lines[number]))):
                yield Refusal(rule.kind, number + 1)
                break


def _lines_with(hint: str, text: str) -> Iterator[int]:
    number = start = 0
    while (found := text.find(hint, start)) >= 0:
        number += text.count("\n", start, found)
        yield number
        if (start := text.find("\n", found)) < 0:
            return


def _line(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def printable(text: str) -> str:
    """`text` for a log or a message: withheld whole when it holds a credential."""
    found = credential(text)
    return f"(withheld: it holds a {found.kind})" if found else text
