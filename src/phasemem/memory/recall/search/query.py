"""Read a query: the words that say what it is about, its language, and the kinds of item that it asks for."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from phasemem.kinds import ItemKind
from phasemem.patterns import regex
from phasemem.text import words
from phasemem.text.stems import index_terms
from phasemem.text.typography import normalised

#: Words of asking, and what is left of "didn't". They say nothing of the subject.
_ASKING = frozenset(
    "decide decided choose chose chosen pick picked handle handled use used get happen happens ever consider "
    "considered anything something tell me my know whose off out over "
    "didn doesn isn wasn weren aren couldn don".split()
)
#: The same, with the function words, for Portuguese, Spanish, French, German, Italian and Russian.
_FOREIGN = frozenset(
    "o os as e é ou ao aos à na no nas nos num numa de da do dos das em que para com um uma por sem se qual quais "
    "quando como onde porque não foi são ser está estão há tem mais só já seu sua pelo pela isso faz sobre decidimos "
    "funciona el la los las del en y con una un es al lo qué cómo cuál cuándo dónde le les des du et est pour dans "
    "sur ce nous quel quelle pourquoi der die und ist mit nicht ein eine von zu den dem im wird werden wir wie warum "
    "welche haben für il di che non perché и в на с не по для как что почему мы ли это".split()
)
#: The same for Chinese, and the endings and particles of Japanese.
_UNSPACED_ASKING = regex(
    "为什么|是什么|什么|怎么样|怎么|怎样|如何|哪里|哪些|哪个|多少|多久|是否|是不是|有没有|要不要|还是|我们|可以"
    "|[的了吗呢吧是在和与把被]|[\u3041-\u309f]+"
)
_UNSPACED_LETTERS = "\u0e01-\u0e5b\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3\U00020000-\U0002ffff"
_UNSPACED = regex(f"[{_UNSPACED_LETTERS}]+")
_WORD = regex(rf"[^\W_{_UNSPACED_LETTERS}]+(?:\+\+|#)?")
_TOKEN = regex(r"[A-Za-z\d]+(?:[-_.][A-Za-z\d]+)*")
#: `max_size`, `tax.py`, `maxSize`, `TaxRateTable`, `E1234`, `AUTH-02` or `GETSETTINGS`; but not `iOS` or `e-mail`.
_CODE_LIKE = regex(r"_|\w\w\.[a-z]|^[a-z]{2,}[A-Z]|(?:[A-Z][a-z]+){3}|[A-Z]-?\d\d|[A-Z]{8}")
#: So many parts of a name seldom meet in a text by chance.
_LEAST_PARTS = 3
#: Only so much of a query is looked at word by word.
_MOST_CHARS = 2000
_LONGER_WORD = regex(r"\w{2,}")
_MOST_WORDS = 100
#: Most words of a script without spaces have two characters.
_CHARACTER_WEIGHT = 0.5

_LATER = regex(
    r"\b(?:we|i) (?:have )?(?:promised?|defer(?:red)?|postponed?)\b(?: to do\b)?(?: later\b)?"
    r"|\b(?:was|were|been|got|is still|what is) (?:promised|deferred|postponed)\b"
    r"|\b(?:put|putting) off\b|\b(?:(?:leave|left|saved?) )?(?:for|until) later\b|\b(?:say we would )?do later\b"
    r"|\b(?:open|outstanding) promises\b|\bdeferred (?:items|ideas|work)\b"
    r"|\b(?:adiamos|prometemos(?: fazer)?(?: depois)?|foi adiado|(?:ficou|deixamos) para depois)\b"
    r"|推迟|延后|以后再做?|留到以后",
    re.I,
)
#: How a query asks for some kinds above the others.
_CUES = (
    (
        (ItemKind.PROBLEM, ItemKind.SURPRISE),
        regex(r"^\W*why\b|\b(?:fail|broke|break|error|crash|hang|bug|flaky|wrong)|^\W*por ?qu[eêé]|为什么", re.I),
    ),
    (
        (ItemKind.REJECTED,),
        regex(
            r"\b(?:consider|reject|alternativ|ruled? out|out of scope|why not|why did(?:n.t| not) we"
            r"|did we (?:ever )?try|decided? against|rejeit|descart)|考虑过|否决|备选",
            re.I,
        ),
    ),
    ((ItemKind.PITFALL,), regex(r"\b(?:pitfall|gotcha|risk|watch out|go wrong|armadilha|risco)|陷阱|风险", re.I)),
    ((ItemKind.DEFERRED,), _LATER),
)


class Word(NamedTuple):
    """A text holds the word when it has all the index terms of one of its spellings."""

    spellings: tuple[frozenset[str], ...]
    weight: float = 1

    def is_in(self, terms: frozenset[str]) -> bool:
        return any(spelling <= terms for spelling in self.spellings)


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    #: Without the words that only ask.
    keywords: str
    words: tuple[Word, ...]
    #: The identifiers in it.
    names: tuple[Word, ...]
    #: False for a list of keywords.
    is_sentence: bool
    #: None when it is too short to tell.
    is_english: bool | None
    favoured: frozenset[str]

    @property
    def is_about_later(self) -> bool:
        return ItemKind.DEFERRED in self.favoured

    def words_in(self, text: str) -> frozenset[int]:
        """The places of the words that `text` holds."""
        terms = frozenset(index_terms([words.for_index(text)])[0])
        return frozenset(at for at, word in enumerate(self.words) if word.is_in(terms))


def read(text: str) -> Query:
    is_english = _is_english(text)
    spelled = normalised(text, compatible=True)
    without_later = _LATER.sub(" ", spelled)
    keywords = _without_asking(without_later, is_english)
    # A single letter, as in "user's cart", does not make one.
    is_sentence = _LONGER_WORD.findall(keywords) != _LONGER_WORD.findall(spelled) or text.rstrip().endswith(("?", "？"))
    if without_later == spelled and not re.search(r"[^\W_]", keywords):
        # Then its function words are all that there is to look for.
        keywords = spelled
    return Query(
        text=text,
        keywords=keywords,
        words=_words(keywords[:_MOST_CHARS]),
        names=_names(keywords[:_MOST_CHARS]),
        is_sentence=is_sentence,
        is_english=is_english,
        favoured=frozenset(kind for kinds, cue in _CUES if cue.search(spelled) for kind in kinds),
    )


def _is_english(text: str) -> bool | None:
    """Readier to say no than `words.is_english`, since a query has few words to go by."""
    spelled = re.findall(r"[^\W\d_]+", text[:_MOST_CHARS].lower())
    english = sum(word in words.FUNCTION_WORDS and word not in _FOREIGN and len(word) > 1 for word in spelled)
    accented = sum(not word.isascii() for word in spelled)
    foreign = sum(word in _FOREIGN and word not in words.FUNCTION_WORDS for word in spelled)
    # One such word alone may be English after all, as in "OS version".
    if accented + foreign > english and (accented or foreign > 1):
        return False
    return True if english else None


def _without_asking(text: str, is_english: bool | None) -> str:
    dropped = words.FUNCTION_WORDS | _ASKING
    if is_english is False:
        dropped |= _FOREIGN

    def kept(word: re.Match[str]) -> str:
        return " " if word[0].lower() in dropped else word[0]

    # A part of `get_user` or `sign-on` is no word of its own.
    return re.sub(r"\w+(?:[-.]\w+)*", kept, _UNSPACED_ASKING.sub(" ", text))


def _words(keywords: str) -> tuple[Word, ...]:
    spaced = _WORD.findall(keywords)
    spaced = [word for word in spaced if word.lower() not in words.FUNCTION_WORDS] or spaced
    found = []
    for whole, with_parts in zip(index_terms(spaced), index_terms(list(map(words.for_query, spaced))), strict=True):
        spellings = (frozenset(whole), frozenset(with_parts) - frozenset(whole))
        found.append(Word(tuple(filter(None, spellings))))
    for run in _UNSPACED.findall(keywords):
        # A character alone is mostly what dropping the words beside it has left.
        if len(run) > 1:
            found += _characters(run)
    if not found:
        found = [word for run in _UNSPACED.findall(keywords) for word in _characters(run)]
    return tuple(dict.fromkeys(found))[:_MOST_WORDS]


def _characters(run: str) -> list[Word]:
    """Nothing marks where such a script's words end, so a character is held where it has one of its neighbours."""
    pairs = [run[at : at + 2] for at in range(len(run) - 1)] or [run]
    spellings = [frozenset(terms) for terms in index_terms(pairs)]
    return [Word(tuple(filter(None, spellings[max(at - 1, 0) : at + 1])), _CHARACTER_WEIGHT) for at in range(len(run))]


def _names(keywords: str) -> tuple[Word, ...]:
    names = []
    for token in list(filter(_CODE_LIKE.search, _TOKEN.findall(keywords)))[:_MOST_WORDS]:
        joined, parts = index_terms([re.sub(r"[-_.]", "", token), token])
        spellings = [frozenset(joined)]
        # The index joins a name with what a dot adds to it, such as a file's extension.
        if len(parts) >= _LEAST_PARTS:
            spellings.append(frozenset(parts))
        names.append(Word(tuple(spellings)))
    return tuple(names)
