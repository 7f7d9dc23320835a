"""The words by which a text tells of a fault."""

import re

from phasemem.patterns import regex
from phasemem.planning.syntax import prose

#: The names of fields and headings, by what they hold.
CAUSE = (
    r"(?:(?:confirmed|actual|real|empirische) )?(?:root[-_ ]causes?(?:\(s\))?|causes?|ursachen?|causa(?: ra[ií]z)?"
    r"|diagnosis|diagnose)|根因|根本原因|原因"
)
FIX = (
    r"(?:the |applied |final )?(?:fix(?:es)?(?:[_ ]applied)?|solution)|lösung|gelöst|correção|solução|solución|修复"
    r"|解决方案"
)
SYMPTOM = r"symptoms?|symptome|sintomas?|síntomas?|症状|现象"
FILES = r"files?(?:[_ ](?:changed|modified|involved))?|arquivos?|dateien"

#: In the name of a piece of work, one of these says that it mends something.
MENDS = regex(
    r"\b(?:(?:hot|bug)?fix(?:es|ed|ing)?|bugs?|repair\w*|correct(?:s|ed)?(?= )|unbreak|defect|crash\w*|broken"
    r"|regression(?![ -](?:test|suite|guard|cover))|race|deadlock|leak(?:s|ing)?|hangs?|flak[ey]\w*|wrong|incorrect\w*"
    r"|fails|failing|missing|not (?:\w+ing|\w+ed|shown)|does ?n.?t|cannot|stuck"
    r"|behoben|beheb\w+|gefixt|korrig\w+|corrig\w+|corre[cç][aã]o|consert\w+|arregl\w+)\b|修复|修正",
    re.I,
)
#: Only a text about a fault has one of these.
FAULT = regex(
    r"\b(?:bugs?|buggy|defect|root[- ]cause[sd]?|crash(?:e[sd]|ing)?|broken?|incident|race|deadlock\w*|leak(?:ed|ing)"
    r"|regression(?! (?:test|suite|guard|cover))|caus(?:ed|ing)|incorrect(?:ly)?|wrong(?:ly)?|falsely|erroneous\w*"
    r"|(?:was|were) (?:\w+ly |being )?(?:not|never|missing|ignor|fail|los|dropp|swallow|silent|stuck|stale)\w*"
    r"|(?:could|did|would) ?(?:never|not|n't)|never \w+ed|failed (?:to|with|on|at)|threw|hung|stayed|spurious\w*"
    r"|silently \w+(?:ed|ing)|unblock\w+|reported|(?-i:[A-Z]\w{1,40}(?:Error|Exception)s?)"
    r"|fehler\w*|ursache|falsch\w*|behoben|behebt|erro|falha\w*|quebra\w+)\b|错误|导致|失败",
    re.I,
)
#: A sentence with one of these probably tells how things were.
FORMER_STATE = regex(
    r"\b(?:previous(?:ly)?|formerly|used to|the old|no longer|instead of|because|without (?:it|this)|was|were|had"
    r"|stale|missing|silently|never|prevent\w*|eliminat\w+|fail\w*|duplicate\w*|vorher|bisher|statt|antes)\b",
    re.I,
)
CODE = regex(r"`[^`]*`")
#: A sentence about how the work was checked or filed.
ROUTINE = regex(
    r"\b(?:asserts?|asserting|(?-i:RED|GREEN)|tests? pass\w*|(?:un|not )(?:touched|changed)|exits 0|worktree"
    r"|atomic commits?|added (?:\S+ ){0,2}imports?"
    r"|(?:build|checks?) (?:succeeded|passe[sd]))\b|^\W*(?:\w+ ){0,4}\W*(?:tests?\b|test_|Test[A-Z])",
    re.I,
)
#: A sentence that tells what was done, and so not what was wrong.
DEED = regex(
    r"^\W*(?:(?:add|replac|remov|chang|switch|mov|updat|widen|wrapp|insert|extend|restor|introduc|rewir|wir|pass|made"
    r"|rewrote|tighten|guard|register|eliminat|dropp|delet|appli|implement|convert|exclud|creat|correct)(?:e|ed|es|s)?\b"
    r"|the fix\b|fix(?:e[sd])? (?!(?:an?|the) (?:\w+ )?(?:bug|issue|crash|race|regression)))|\b(?:now|jetzt|agora)\b",
    re.I,
)
_SOURCE_FILE = regex(
    r"/(?!.*\.md$)|\.(?:py|[cm]?[jt]sx?|rb|erb|go|rs|java|kt|swift|cs|c|cc|cpp|h|hpp|php|ex|exs|zig|dart|scala|lua|sh"
    r"|sql|vue|svelte|html|s?css|ya?ml|toml|json|xml|tf)$"
)
#: An absolute path up to its last three names. What comes before them differs from one machine to the next.
_MACHINES_PART = regex(r"(?<![^\s`\"'\[])/(?:[\w.@-]{1,100}+/){1,20}(?=(?:[\w.@-]{1,100}+/){2})")
_WITHOUT_EXTENSION = regex(r"\b(?:Docker|Make|Gem|Rake|Proc|Jenkins)file\b(?!\.\w)")


def files_listed(text: str) -> list[str]:
    """The files in a field that holds nothing else."""
    return prose.file_paths(_MACHINES_PART.sub("", text))


def files_in(text: str) -> list[str]:
    """The source files that running text names. There, `config.rooms` is more likely an attribute."""
    paths = [path for path in files_listed(text) if _SOURCE_FILE.search(path)]
    return [*paths, *dict.fromkeys(_WITHOUT_EXTENSION.findall(text))]


def count_in(text: str) -> int:
    """How many different words of a fault a text has."""
    return len({word.lower() for word in FAULT.findall(text)})
