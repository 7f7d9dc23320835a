"""A pattern that compiles on first use would otherwise hide its mistake until then."""

import pkgutil
import re
from importlib import import_module

import phasemem
from phasemem.patterns import regex


def test_every_pattern_of_the_package_compiles():
    lazy = type(regex(""))
    names = [each.name for each in pkgutil.walk_packages(phasemem.__path__, "phasemem.") if "__main__" not in each.name]
    constants = [value for name in names if "postgres" not in name for value in vars(import_module(name)).values()]
    patterns = [value for value in constants if isinstance(value, lazy)]
    assert len(patterns) > 300
    assert [each.groups for each in patterns] == [re.compile(each.pattern, each.flags).groups for each in patterns]


def test_it_answers_as_a_compiled_pattern_does():
    pattern = regex(r"(a+)b", re.I)
    assert (pattern.sub(r"\1", "xAAB"), pattern.findall("ab aab"), pattern.match("b")) == ("xAA", ["a", "aa"], None)
