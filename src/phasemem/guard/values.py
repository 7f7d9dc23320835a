"""Judge a value by itself: was it generated, chosen by a person, or is it no value at all?"""

import base64
import re
from itertools import pairwise

from phasemem.guard.randomness import is_random
from phasemem.patterns import regex

_STAND_IN = regex(
    r"…|\.\.\.|\*\*\*|x{4}|0{8}|example|placeholder|change.?me|redacted|dummy|deadbeef"
    r"|(?<![a-z])(?:fake|mock|sample|your|test|invalid|unknown|here)(?![a-z])",
    re.I,
)
#: Words of which throwaway passwords are made: `password123`, `wrongpass`, `my-secret`.
_STOCK_WORDS = regex(
    r"pass(?:word|wort|wd|phrase)?|pwd?|secret|senha|tok(?:en)?|key|api|access|admin|user|root|guest|test(?:ing)?|demo"
    r"|wrong|correct|strong|valid|new|old|my|the|some|dev|local|default|hardcoded|postgres|mysql|redis|db|app"
    r"|foo|bar|baz|abc|xyz|[\d\W_]",
    re.I,
)
#: `$(command)`, `$.path`, `$1`, a price, a hash such as `$2b$12$`; `%NAME%`, `%(name)s`, `%s`.
_SUBSTITUTION = regex(r"\$+(?:[({.]|\d+(?!\w)|[\w-]+\$)|%+(?:\w*\(|[\w.:-]+%|[\d.$+-]*[a-z]\b)")
#: A path, a file's name or line, an address, a date, a requirement such as `AUTH-01`, or a digest with its algorithm.
_PLACE_OR_NAME = regex(
    r"[~.]{1,2}/\S+|/[a-z.][a-z\d._-]*/\S*|[\w./@-]+\.[a-z]{1,4}(?::[\d,-]+)?|\w+://.*|\d{4}-\d\d-\d\d.*"
    r"|[A-Z]+(?:-[A-Z]?\d+(?:\.\d+)?[a-z]?)+|arn:.*|(?i:sha\d*|md5)[-:=].*|[A-Za-z]+:\d+"
)
#: Ids that their issuers mean to be published: Stripe's and GitHub's for clients.
_PUBLIC_ID = regex(r"pk_(?:live|test)_|[OI]v23li|Iv1\.")
#: Terms with digits in them, which would make a name such as `verifyPbkdf2Sha256` look random.
_TERM = regex(r"pbkdf2|argon2|sha-?\d{1,3}|base(?:32|64)|oauth2|ed25519|x509|aes-?\d{3}|utf-?8|i18n", re.I)
#: A regular expression, or a terminal's escape sequence.
_PATTERN = regex(r"a-z|A-Z|0-9|\(\?[:=!<]|\\[dswb][+*{]|\\(?:x1b|033|u001b|e)\[")
#: `settings.password`, `DB_PASSWORD`, `db_password`.
_IDENTIFIER = regex(
    r"[A-Za-z_]\w*(?:(?:[?!]?\.|::|->)[A-Za-z_]\w*)+!?|[A-Z][A-Z\d]*(?:_[A-Z\d]+)+|[a-z]+\d{0,3}(?:_[a-z]+\d{0,3})+"
)
_BRACKET = regex(r"[<>{}\[\]()]")
_ALGORITHM_OR_AMOUNT = regex(r"(?:argon|bcrypt|pbkdf|sha|base|aes|utf|md)[\w-]*|\d+[\w-]*[a-z]{3}", re.I)
_NAMES_ITSELF = regex(r"(?=.*(?:token|secret|pass))[a-z\d]+(?:[-_][a-z\d]+)+")
_LEAST_PASSWORD_CHARS = 6
#: A password without a digit is told from a word of prose only by being a literal, and this long.
_LEAST_LETTERS_ONLY_CHARS = 12
#: Whoever types a stand-in does not keep changing case. Whoever makes up a password may.
_LEAST_CASE_FLIPS = 3


def is_stand_in(value: str) -> bool:
    """`changeme`, `xxxx`, `password123`, `abcdef123456`."""
    if len(set(value)) <= 3 or _STAND_IN.search(value):
        return True
    return not _STOCK_WORDS.sub("", value) or _is_counting(value)


def is_generated(value: str, least_chars: int) -> bool:
    """Whether it is made of random characters, and not of words and numbers. Symbols make no difference."""
    if len(value) < least_chars or not is_random(value):
        return False
    if not is_random(_TERM.sub("Term", re.sub(r"%[0-9A-F]{2}", "/", value))):
        return False
    return not _is_no_value(value) and not _encodes_a_stand_in(value)


def is_chosen(value: str, is_literal: bool) -> bool:
    """Whether it may be a password that a person made up. `is_literal`: it is quoted, or in a `.env` line."""
    if len(value) < _LEAST_PASSWORD_CHARS:
        return False
    if value.isascii() and value.isdigit():
        return _is_chosen_number(value)
    if _is_no_value(value) or _BRACKET.search(value) or _NAMES_ITSELF.fullmatch(value):
        return False
    has_letter_and_digit = re.search(r"[A-Za-z]", value) and re.search(r"\d", value)
    if _IDENTIFIER.fullmatch(value):
        return is_literal and bool(has_letter_and_digit) and not value.isupper()
    if has_letter_and_digit:
        return not _ALGORITHM_OR_AMOUNT.fullmatch(value)
    return is_literal and len(value) >= _LEAST_LETTERS_ONLY_CHARS and value.isascii()


def _is_no_value(value: str) -> bool:
    if is_stand_in(value) or _PLACE_OR_NAME.fullmatch(value) or _PATTERN.search(value) or _PUBLIC_ID.match(value):
        return True
    return value[0] in "$%" and _is_variable(value)


def _is_counting(value: str) -> bool:
    """Whether its letters, and its digits, mostly run through the alphabet or count up, as in `a1b2c3d4`."""
    letters = re.sub("[^A-Za-z]", "", value)
    if len(re.findall("[a-z][A-Z]", letters)) >= _LEAST_CASE_FLIPS:
        return False
    runs = (re.findall("[a-z]", value.lower()), re.findall("[0-9]", value))
    steps = [ord(second) - ord(first) for run in runs for first, second in pairwise(run)]
    return len(steps) >= 5 and steps.count(1) >= 0.7 * len(steps)


def _is_chosen_number(digits: str) -> bool:
    """Not `12345678`, `11223344` or `20242024`, nor an amount such as `604800` or `1048576`."""
    is_run = all((int(first) - int(second)) % 10 in (0, 1, 9) for first, second in pairwise(digits))
    is_repeated = digits in (digits * 2)[1:-1]
    is_amount = digits.endswith("00") or int(digits).bit_count() == 1
    return len(set(digits)) > 3 and not (is_run or is_repeated or is_amount)


def _is_variable(value: str) -> bool:
    """Whether what follows a `$` or a `%` reads as a name that someone would give."""
    name, after = re.split(r"(\W|$)", value.lstrip("$%"), maxsplit=1)[:2]
    if _SUBSTITUTION.match(value) or re.search(r"_|pass|pw|secret|token|key|user", name, re.I):
        return True
    if not re.fullmatch(r"[^\W\d]+\d*[^\W\d]*", name):
        return False
    return name.isupper() or (value[0] == "$" and after in ".:/@\\-(,;")


def decoded(value: str) -> str:
    """The text of a value in base64; empty when it is no such thing."""
    try:
        text = base64.b64decode(value.rstrip("=") + "=" * (-len(value.rstrip("=")) % 4), validate=True).decode()
    except ValueError:
        return ""
    return text if text.isprintable() else ""


def _encodes_a_stand_in(value: str) -> bool:
    text = decoded(value)
    user, _, password = text.partition(":")
    return bool(text) and (user == password or is_stand_in(text) or bool(re.fullmatch(r"[\w:-]*<.*>", text)))
