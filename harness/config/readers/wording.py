"""What a reporter's words say of the code beside them. Pure."""

from __future__ import annotations

import re
from typing import Literal

Side = Literal["good", "bad", ""]

_NOT = r"(?:n't|\bnot|\bno longer|\bnever|\bstopped)(?: \w+ly)? "
_GOOD = (
    r"works?|worked|working|fine|correct(?:ly)?|ok(?:ay)?|pass(?:es|ed)(?! to| in)|succeed(?:s|ed)?|good"
    r"|success(?:ful(?:ly)?)?|right (?:result|output|value|answer)s?|as expected"
    r"|work-?around|downgrad\w+|reference|baseline"
)
_BAD = (
    r"fail\w*|crash\w*|wrong(?:ly)?|incorrect(?:ly)?|errors?|segfault\w*|segmentation|abort\w*|bad|broken?|breaks|buggy"
    r"|raises?d?|hangs?|regress\w+|panic\w*|throws?|unexpected\w*|dies"
)
_NOT_GOOD = re.compile(rf"{_NOT}(?:{_GOOD}|compiles?)\b", re.IGNORECASE)
_NOT_BAD = re.compile(
    rf"(?:{_NOT}|\bno |\bwithout (?:any |an? )?)(?:{_BAD}|problems?|issues?|happen|occur|reproduce|present|affected)\b",
    re.IGNORECASE,
)
_GOOD_WORD, _BAD_WORD = (re.compile(rf"(?<![\w-])(?:{words})(?![\w-])", re.IGNORECASE) for words in (_GOOD, _BAD))
_CLAUSE_END = re.compile(r"[.;!?]\s|\n|,? (?:but|while|whereas|however|although)\b", re.IGNORECASE)
_FILE_NAME = re.compile(r"(?<![\w.-])\w[\w.+-]{0,100}\.[A-Za-z][A-Za-z0-9]{0,7}(?![\w(-]|\.\w)")


def clauses(text: str) -> list[str]:
    return [clause.strip() for clause in _CLAUSE_END.split(text) if clause.strip()]


def side_of(clause: str) -> Side:
    """Whether it speaks of something that works, or of something that does not."""
    if _NOT_GOOD.search(clause):
        return "bad"
    if _NOT_BAD.search(clause):
        return "good"
    if _BAD_WORD.search(clause):
        return "bad"
    return "good" if _GOOD_WORD.search(clause) else ""


def side_of_lead(lead: str) -> Side:
    """By the last clause before some code, which is the one that introduces it."""
    return next((side_of(clause) for clause in clauses(lead[-400:])[-1:]), "")


def file_names(text: str) -> list[str]:
    return _FILE_NAME.findall(text)


def is_about_the_expected(words: str) -> bool:
    return bool(re.search(r"(?<!un)(?<!as )expect|desired|should (?:be|give|print|return|output)", words, re.I))


def is_about_the_actual(words: str) -> bool:
    return bool(re.search(r"actual|observed|current behaviou?r|instead\W*$|\bI get|\bgot\b", words, re.IGNORECASE))


def is_about_a_wrong_value(words: str) -> bool:
    return bool(re.search(r"\b(?:wrong|incorrect|miscompil|mismatch|unexpected (?:result|output|value))", words, re.I))


def is_about_reproducing(words: str) -> bool:
    return bool(re.search(r"repro|example|sample|\bm[cv]*[rw]e\b|minimal|test ?case", words, re.IGNORECASE))
