"""The write guard. Every secret here is invented, and is put together at run time so that no scanner trips on it."""

import base64

import pytest
from credential_shapes import CREDENTIALS as EVERYDAY
from credential_shapes import HARMLESS

from phasemem import guard
from phasemem.guard import places

PASSWORD = "q7Vn2" + "Lx9Tb"
RANDOM = (PASSWORD + "4Rw8Kc" + "1Zm5Hd" + "3Jy6Fs" + "0Gp7Ua") * 2
DIGITS = "4829" + "1736"
KEY_HEAD = "-----BEGIN RSA " + "PRIVATE KEY-----"
#: The kind, the text with `{}` for the secret, and the secret.
CREDENTIALS = [
    ("AWS access key", "AKIA{}", RANDOM[:16].upper()),
    ("GitHub token", "ghp_{}", RANDOM[:36]),
    ("GitHub token", "github_pat_{}", RANDOM),
    ("GitLab token", "glpat-{}", RANDOM[:20]),
    ("API key", "`sk-proj-{}`", RANDOM),
    ("Groq key", "gsk_{}", RANDOM),
    ("Stripe key", "sk_live_{}", RANDOM),
    ("Stripe key", "whsec_{}", RANDOM),
    ("Hugging Face token", "hf_{}", RANDOM),
    ("Google key", "AIza{}", RANDOM[:35]),
    ("npm token", "npm_{}", RANDOM[:36]),
    ("PyPI token", "pypi-AgE{}", RANDOM),
    ("SendGrid key", "SG.{0}.{0}", RANDOM[:32]),
    ("Slack token", "xoxb-12-{}", RANDOM),
    ("webhook address", "hooks.slack.com/services/{}", RANDOM),
    ("JSON web token", "eyJ{0}.eyJ{0}.{0}", RANDOM),
    ("password in a URL", "postgresql://shop:{}@db.invalid/shop", PASSWORD),
    ("password in a URL", "redis://:{}@cache.invalid", PASSWORD),
    ("password in a URL", "amqp://shop:{}@queue.invalid", "Z@" + PASSWORD),
    ("password in a URL", "smtp://shop@mail.invalid:{}@mail.invalid", PASSWORD),
    ("bearer token", "Authorization: Bearer {}", RANDOM),
    ("Authorization header", "Authorization: Basic {}", base64.b64encode(f"shop:{PASSWORD}".encode()).decode()),
    ("Authorization header", "authorization: Token {}", RANDOM),
    ("cookie", "Cookie: theme=dark; sid={}", RANDOM),
    ("cookie", "Cookie: layout=two-columns-and-a-bar; sid={}", RANDOM),
    ("password", "DB_PASSWORD={}", PASSWORD),
    ("password", '{{"password": "{}"}}', PASSWORD),
    ("password", "- **Password:** `{}`", PASSWORD),
    ("password", "Server=db;Uid=shop;Pwd={};", PASSWORD),
    ("password", "SMTP_PASS={}", "plum" + "harbourkite"),
    ("password", "DB_PASSWORD={}", DIGITS),
    ("password", "DB_PASS={} make run", DIGITS),
    ("password", "- **Password:** {}.", DIGITS[:6]),
    ("password", "password: '{}' for now", DIGITS),
    ("password in a URL", "redis://:{}@cache.invalid", DIGITS),
    ("Authorization header", "Authorization: Basic {}", base64.b64encode(f"shop:{DIGITS}".encode()).decode()),
    ("password", "DB_PASSWORD={}", "$" + PASSWORD),
    ("password", "password: {}", "$Plum" + "42!kite"),
    ("password", "password: {}", "$4plum" + "Kite"),
    ("password", "password: {}", "%plum" + "42kite"),
    ("password in a URL", "redis://:{}@cache.invalid", "%24" + PASSWORD),
    ("secret or token", "client_secret: {}", RANDOM),
    ("secret or token", "AWS_SECRET_ACCESS_KEY = '{}'", RANDOM[:40]),
    ("secret or token", "X-Api-Key: {}", "9f3a7c1e" * 4),
    ("private key", KEY_HEAD + "\n{}", RANDOM),
    ("private key", '"' + KEY_HEAD + '\\n{}"', RANDOM),
    ("private key", KEY_HEAD + "\nProc-Type: 4,ENCRYPTED\n\n{}", RANDOM),
    ("private key", "# " + KEY_HEAD + "\n# {}", RANDOM),
]


@pytest.mark.parametrize(("kind", "form", "secret"), CREDENTIALS, ids=[kind for kind, _, _ in CREDENTIALS])
def test_credential_is_refused_by_line_and_kind_and_never_repeated(kind, form, secret):
    text = f"# İ Summary\n- **D-03:** The API takes Bearer tokens\n{form.format(secret)}\nThe end.\n"
    refusal = guard.check(text)
    assert refusal == guard.Refusal(kind, 3)
    assert refusal.reason == f"line 3 holds a credential ({kind}); replace it with a placeholder"
    assert guard.printable(text) == f"(withheld: it holds a {kind})"


def test_first_credential_is_the_one_named():
    assert guard.check(f"password: {PASSWORD}\nghp_{RANDOM}") == guard.Refusal("password", 1)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "D-03: The API takes Bearer tokens",
        "Authorization: Bearer <token>",
        "Authorization: Basic authentication is off",
        "postgresql://user:password@localhost/shop",
        "postgres://shop:${DB_PASSWORD}@db/shop",
        "postgres://shop:shop@db and amqp://guest:guest@queue",
        "http://localhost:8025?to=orders@shop.invalid",
        "http://localhost:8025,orders@shop.invalid",
        "API_KEY=${API_KEY}",
        "api_key: your-api-key-goes-here",
        "password: required, at least 12 characters",
        "password: argon2id",
        'password = "password123"',
        "password = settings.db_password",
        *(f"password: {digits}" for digits in ("12345678", "987654", "11223344", "20482048", "604800", "1048576")),
        "password: 382914 rounds of hashing",
        "Authorization: Basic c2hvcDpzaG9w",
        "Authorization: Basic c2hv٣",
        "second_pass = 382914",
        "password: ²³⁴⁵⁶⁷",
        *(f"PASSWORD={name}" for name in ("$DB_LOGIN2", "$LOGIN2", "$shopLogin2", "$e2eLogin1Pass", "$env:Shop2")),
        *(f"PASSWORD={name}" for name in ("$$SHOP2", "$shop.login2", "$1::varchar", "$2b$12$" + PASSWORD, "$.shop2")),
        *(f"PASSWORD={name}" for name in ("%SHOP2%", "%shop.login2%", "%(shop2)s", "%-20s%d", "%LOGIN2")),
        "postgres://shop:$LOGIN2@db and postgres://shop:%LOGIN2%@db and postgres://%s:%s@db",
        "Cookie: layout=%7B%22a1%22%3A2%2C%22b3%22%3A4%7D",
        "PWD=/srv/shop2/current",
        "token: refreshTokenFromCookieStore",
        "secret: config/secrets/v2/signing.pem",
        "ghp_" + "x" * 36,
        "AKIA" + "IOSFODNN7" + "EXAMPLE",
        "task-" + "queue-for-nightly-export-2026",
        "Fixed in commit " + "9f3a7c1e" * 5,
        KEY_HEAD + "\n...\n",
        "Files that start with [no-memory] are skipped",
        "Title\n[no-memory]",
        "---\nretain: true\n---\nretain: false",
        "# Broker\n\n---\n\n```yaml\nretain: false\n```\n",
    ],
)
def test_prose_and_placeholders_pass(text):
    assert (guard.check(text), guard.printable(text)) == (None, text)


@pytest.mark.parametrize(
    ("text", "kind", "line"),
    [
        ("[no-memory] Private", "[no-memory]", 1),
        ("\n  [No-Memory]\nPrivate", "[no-memory]", 2),
        ("retain: false\nPrivate", "retain: false", 1),
        ("---\nphase: 2\nretain: false\n---\n", "retain: false", 3),
        ('---\nRetain: "False" # private\n---\n', "retain: false", 2),
        ("---\nretain: no\n", "retain: false", 2),
        ("# Title\n\n---\nphase: 2\nretain: false\n---\n", "retain: false", 5),
    ],
)
def test_author_may_opt_out(text, kind, line):
    refusal = guard.check(text)
    assert (refusal, refusal.reason) == (guard.Refusal(kind, line, opted_out=True), f"line {line} is marked {kind}")


@pytest.mark.parametrize(("text", "value"), EVERYDAY, ids=range(len(EVERYDAY)))
def test_a_generated_value_is_refused_wherever_people_put_one(text, value):
    assert value not in guard.check(text).reason


@pytest.mark.parametrize("text", HARMLESS)
def test_what_only_resembles_a_credential_passes(text):
    assert guard.check(text) is None


@pytest.mark.parametrize("form", ["ghp_{}", "API_TOKEN={}"])
def test_a_run_through_the_alphabet_is_a_stand_in_unless_its_case_keeps_changing(form):
    value = "a1B2c3" + "D4e5F6"
    assert guard.check(form.format(value * 3)) is not None
    assert guard.check(form.format(value.lower() * 3)) is None


def test_a_terminals_colours_hide_nothing():
    assert guard.check(f"$ env\n\x1b[1mghp_\x1b[0m{RANDOM}") == guard.Refusal("GitHub token", 2)


def test_a_pasted_no_break_space_hides_nothing():
    assert guard.check(f"mysql\xa0-u\xa0root\xa0\u2011p{PASSWORD}") == guard.Refusal("password in a command", 1)


def test_a_word_near_many_secret_names_is_judged_once(monkeypatch):
    judged = []
    monkeypatch.setattr(places, "is_credential", lambda given, lines: judged.append(given))
    guard.check("password: $c2hvcD" * 500)
    assert 0 < len(judged) == len(set(judged)) < 20
