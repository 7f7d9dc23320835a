"""What a name says of the value that is given to it."""

import re
from enum import StrEnum
from functools import lru_cache

from phasemem.patterns import regex


class Secrecy(StrEnum):
    """Each one's value is what a refusal calls it."""

    PASSWORD = "password"
    SECRET = "secret or token"


_PASSWORDS = frozenset(
    "password passwords passwd passphrase passcode pass passe pwd pw requirepass masterauth storepass keypass "
    "psk identified senha passwort kennwort wachtwoord contraseña contrasena hasło пароль "
    "密码 口令 パスワード 비밀번호".split()
)
_SECRETS = frozenset(
    "secret secrets token tokens credential credentials creds key keys auth authorization bearer session sessionid "
    "salt pepper totp pat hmac login logon segredo chave clave clé jeton schlüssel ключ токен "
    "密钥 令牌 キー トークン community".split()
)
#: A line that has none of these has no secret name.
HINTS = (
    *"pass pw secret token cred key auth bearer session salt pepper psk totp _pat hmac login logon identified".split(),
    *"senha kennwort wachtwoord contrase hasło segredo chave clave clé jeton schlüssel пароль ключ токен".split(),
    *"密码 口令 パスワード 비밀번호 密钥 令牌 キー トークン community".split(),
    *("log in", "logged in", "sign in"),
)
#: Written without a gap, as in `PGPASSWORD` and `apikey`.
_JOINED_PASSWORD = regex(r"\w+(?:password|passwd|passwort)|(?:db|ssh|root|admin|user|smtp)(?:pass|pwd?)")
_JOINED_SECRET = regex(r"\w+(?:secret|token)|(?:api|app|access|secret|private|master|auth|licen[cs]e)key")
#: After a secret word, one of these says that the name is of something about the secret: `token_url`, `password_hash`.
_ABOUT = frozenset(
    "hash hashed digest sha checksum fingerprint id ids uuid guid file path dir url uri name ref arn type kind "
    "length size count ttl expiry expires prefix suffix env var field header label version rounds policy pattern "
    "regex commit rate mode method provider domain at".split()
)
#: Before `key`, one of these says that it opens nothing.
_OPEN_KEYS = frozenset(
    "public pub publishable site host primary foreign unique composite cache idempotency sort partition hash map "
    "object storage s row routing dedupe dedup lock query lookup translation message event correlation".split()
)
_EVERYDAY = frozenset("pass passe key keys auth session login identified pat community".split())
_WORD = regex(
    r"密码|口令|密钥|令牌|パスワード|トークン|キー|비밀번호|[A-Z]+(?![a-zß-ÿа-я])|[^\W\d_][^\W\dA-Z_密口令パトキ]*"
)


@lru_cache(maxsize=4096)
def secrecy_of(name: str) -> Secrecy | None:
    """For an identifier, or a few words such as a table's heading."""
    words = [word.lower() for word in _WORD.findall(name)]
    if words[-2:] == ["session", "id"]:
        return Secrecy.SECRET
    if words[:1] in (["hash"], ["hashed"]):
        return None
    for position in reversed(range(len(words))):
        word = words[position]
        if word in _ABOUT:
            return None
        if word in _PASSWORDS or _JOINED_PASSWORD.fullmatch(word):
            return Secrecy.PASSWORD
        if word in ("key", "keys") and not _OPEN_KEYS.isdisjoint(words[:position][-1:]):
            return None
        if word in _SECRETS or _JOINED_SECRET.fullmatch(word):
            return Secrecy.SECRET
    return None


def is_everyday_word(name: str) -> bool:
    """Alone, these mostly mean something else: tests pass, and a map has keys."""
    return name.lower().strip("._") in _EVERYDAY


def names_an_open_key(before: str) -> bool:
    """Whether the words before `key` in a sentence make it one that opens nothing."""
    words = re.findall(r"[a-z]+", before.lower())
    return "cache" in words or not _OPEN_KEYS.isdisjoint(words[-1:])
