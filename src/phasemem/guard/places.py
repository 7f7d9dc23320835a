"""The places where people put a credential, and the values that stand in them."""

import re
from collections.abc import Iterator
from functools import cache, partial

from phasemem.guard import named, values
from phasemem.guard.given import VALUE, Bond, Given, is_credential
from phasemem.guard.lines import Found, Lines
from phasemem.guard.names import Secrecy, is_everyday_word, secrecy_of

#: Digits and then a separator are a port. Of several `@`, the last one ends the password.
_URL_PASSWORD = (
    r"""://(?P<user>[^\s/:]{0,128}):(?!\d{1,5}[?#,;)|])(?P<value>[^\s/"`]{1,256}?)"""
    r"""@(?=[\w\[])(?![\w!$%^&*+~-]{0,64}@)(?P<host>[\w.-]*)"""
)
_URL_USER = r"://(?P<value>[\w.~+%=-]{16,256})(?::[^\s/@]{0,128})?@\w"
_URL_SIGNATURE = r"(?i)[?&](?:amp;)?(?:[\w-]{0,20}signature|sig|code|hmac)=(?P<value>[^\s&\"'`)>]{16,512})"
#: `user:password@tcp(host)` in Go, `user/password@host` for Oracle.
_DSN = r"\w:(?P<value>[^\s:]{6,128})@(?:tcp|unix)\(|(?:sqlplus|thin:|[ei][xm]pdp) ?\w+/(?P<other>[^\s@]{6,128})@"
_WEBHOOK = r"(?i)https?://(?:[\w.-]{0,40}hooks?\.[\w.-]{1,60}|[^\s]{0,120}hooks?)/(?:[\w-]{1,40}/){0,4}(?P<value>[\w-]{24,128})"
_BEARER = r"(?i)bearer[ \t]{1,8}(?P<value>[\w.~+/=|-]{16,512})"
_BASIC = r"(?ia)basic[ \t]{1,8}(?P<value>[a-z\d+/]{8,512})(?![^\s\x21-\x7e]|[a-z\d+/])"
_AUTHORIZATION = (
    r"""(?i)authorization["'`*\]]{0,3} ?[:=,][ *]*["']?(?!basic)(?:[\w-]{1,16} )?(?P<value>[\w.~+/=-]{16,512})"""
)
_COOKIE = r"(?i)cookie:? (?P<value>.{1,4096})"
_COOKIE_VALUE = r"=(?P<value>(?!%)[\w.%+/:-]{16,512})"
#: Programs that take a password with no name, and what stands before it.
_PROGRAMS = {
    "curl wget http": r"""(?:-u|--(?:proxy-)?user|-a|--auth)[ =]?["']?[^\s:"']{0,64}:""",
    "mysql mariadb": r"-p",
    "sshpass login mongo rabbitmqadmin zip 7z": r"-[pP] ?",
    "sqlcmd bcp mosquitto": r"-P ?",
    "redis-cli valkey-cli": r"-a ",
    "ldap security": r"-w ",
    "htpasswd": r"-\w*b\w* (?:\S+ ){1,2}(?=\S+\s*$)",
    "add_user change_password": r"\S+ ",
    "smbclient": r"""-U ["']?[^\s%]{1,64}%""",
}
#: The text after a user's name, as in `smtp.login("user", "…")`.
_CALL = (
    r"""(?i)(?:login|connect|auth|credential)\w*\((?:[^()\n]{0,200}, ?)?["'][^"'\s]{1,80}["'], ?"""
    r"""(?P<value>["'][^\s]{6,128}?["'])\)"""
)
#: The key after the payload, as in `jwt.sign(claims, "…")` and `createHmac("sha256", "…")`.
_SIGNING_CALL = r"""(?i)(?:sign|verify|encode|decode|hmac)\([^()\n]{1,200}?, ?(?P<value>["'][^\s"']{12,256}["'])"""
#: `host:port:database:user:password`.
_PGPASS = r"(?:^|[\s\"'`])[\w.*-]+:(?:\d{4,5}|\*):[\w*-]+:[\w*-]+:(?P<value>[^\s\"'`]{6,128})"
_INSERT = r"(?i)insert into \S+ ?\((?P<columns>[^()]{1,600})\)\s*values\s*\((?P<row>[^\n]{1,2000})"
_CELL_GAP = r"(?<!\\)\|"
_TABLE_RULE = r"\s*\|?\s*:?-+:?\s*\|[\s:|-]*"


def find(lines: Lines) -> Iterator[Found]:
    """The first credential in each kind of place. Where two find the same line, the earlier names it."""
    # A word that stands near several secret names is given to each, and needs one verdict.
    is_refused = cache(partial(is_credential, lines=lines))
    for place in (_in_urls, _in_headers, _in_commands, named.find, _in_columns, _in_inserts):
        first = next(filter(is_refused, place(lines)), None)
        if first:
            yield Found(str(first.kind), first.line_index)


def _matches(lines: Lines, hints: str, pattern: str) -> Iterator[tuple[int, re.Match[str]]]:
    for index in lines.holding(hints.split()):
        for match in re.finditer(pattern, lines.all[index]):
            yield index, match


def _in_urls(lines: Lines) -> Iterator[Given]:
    kind = "password in a URL"
    for index, match in _matches(lines, "://", _URL_PASSWORD):
        # A host without a domain is a compose file's service, or the developer's own machine.
        is_nearby = "." not in match["host"] and not values.is_generated(match["value"], 8)
        if match["value"] != match["user"] and not is_nearby:
            yield Given(kind, Secrecy.PASSWORD, f'"{match["value"]}"', index)
    for index, match in _matches(lines, "@tcp( @unix( sqlplus thin: pdp", _DSN):
        yield Given(kind, Secrecy.PASSWORD, f'"{match["value"] or match["other"]}"', index)
    for index, match in _matches(lines, "://", _URL_USER):
        yield Given("token in a URL", Secrecy.SECRET, match["value"], index)
    for index, match in _matches(lines, "signature= sig= code= hmac=", _URL_SIGNATURE):
        yield Given("signature in a URL", Secrecy.SECRET, match["value"], index)
    for index, match in _matches(lines, "hook/ hooks/ hooks. hook.", _WEBHOOK):
        yield Given("webhook address", Secrecy.SECRET, match["value"], index, Bond.NEAR)


def _in_headers(lines: Lines) -> Iterator[Given]:
    for index, match in _matches(lines, "bearer", _BEARER):
        yield Given("bearer token", Secrecy.SECRET, match["value"], index)
    for index, match in _matches(lines, "authorization", _BASIC):
        user, _, password = values.decoded(match["value"]).partition(":")
        if password and password != user:
            yield Given("Authorization header", Secrecy.PASSWORD, f'"{password}"', index)
        yield Given("Authorization header", Secrecy.SECRET, user, index, Bond.NEAR)
    for index, match in _matches(lines, "authorization", _AUTHORIZATION):
        yield Given("Authorization header", Secrecy.SECRET, match["value"], index)
    for index, header in _matches(lines, "cookie:", _COOKIE):
        for match in re.finditer(_COOKIE_VALUE, header["value"]):
            yield Given("cookie", Secrecy.SECRET, match["value"], index)


def _in_commands(lines: Lines) -> Iterator[Given]:
    with_flags = lines.holding([" -u", " -p", " -a", " -w", " -b", " --", "htpasswd", "rabbitmqctl"])
    for programs, flag in _PROGRAMS.items():
        any_program = re.compile(programs.replace(" ", "|"))
        for index in with_flags:
            if any_program.search(line := lines.all[index]):
                pattern = rf"(?:{any_program.pattern})[\w-]*(?: [^\n]{{0,200}}?)? {flag}{VALUE}"
                for match in re.finditer(pattern, line):
                    yield Given("password in a command", Secrecy.PASSWORD, match["value"], index)
    for index, match in _matches(
        lines, "login( connection( connect( auth( authenticate( credential( credentials(", _CALL
    ):
        yield Given(Secrecy.PASSWORD, Secrecy.PASSWORD, match["value"], index)
    for index, match in _matches(lines, "jwt. hmac(", _SIGNING_CALL):
        yield Given(Secrecy.SECRET, Secrecy.SECRET, match["value"], index)
    for index, match in _matches(lines, ":5432: :6432: :*:", _PGPASS):
        yield Given(Secrecy.PASSWORD, Secrecy.PASSWORD, match["value"], index)


def _in_inserts(lines: Lines) -> Iterator[Given]:
    """The values that SQL puts into a column with a secret name."""
    for index in lines.holding(["insert into"]):
        insert = re.search(_INSERT, "\n".join(lines.all[index : index + 3]))
        if insert is None:
            continue
        row = re.findall(r"\s*('[^']*'|[^,]+),?", insert["row"])
        for column, value in zip(insert["columns"].split(","), row, strict=False):
            if (secrecy := secrecy_of(column)) and not is_everyday_word(column.strip()):
                yield Given(secrecy, secrecy, value, index + insert[0].count("\n"))


def _in_columns(lines: Lines) -> Iterator[Given]:
    """The cells of a Markdown table that stand under a secret name."""
    for index in lines.holding(["-|", "- |", "-:|", "-: |"]):
        if not (index and re.fullmatch(_TABLE_RULE, lines.all[index][:2000])):
            continue
        headings = _cells(lines.all[index - 1])
        columns = {at: secrecy for at, heading in enumerate(headings) if (secrecy := _secrecy_of_heading(heading))}
        if columns:
            yield from _in_rows(lines, index + 1, columns)


def _secrecy_of_heading(heading: str) -> Secrecy | None:
    """Its last word decides: "Admin password", and not "Key decision"."""
    return secrecy_of(heading[:200]) if secrecy_of(heading[:200].rpartition(" ")[2]) else None


def _in_rows(lines: Lines, first: int, columns: dict[int, Secrecy]) -> Iterator[Given]:
    for index in range(first, len(lines.all)):
        if "|" not in lines.all[index] or re.fullmatch(_TABLE_RULE, lines.all[index][:2000]):
            return
        for column, cell in enumerate(_cells(lines.all[index])):
            if column in columns and re.fullmatch(VALUE, cell):
                yield Given(columns[column], columns[column], cell, index, Bond.SAID)


def _cells(row: str) -> list[str]:
    return [cell.strip() for cell in re.split(_CELL_GAP, row.strip().strip("|"))]
