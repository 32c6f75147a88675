"""Which lines of a note stand in its list of orders, be that bullets, numbers, plain lines or a table."""

import re
from collections.abc import Callable, Iterator

_PLACED = r"(?: (?:placed|entered|signed|written))?(?: today)?"
_HEADING = re.compile(
    rf"[^\w>]*(?:\d+\W+)?(?:new )?orders{_PLACED}(?: \((?:placed|entered|today)(?: today)?\))? *(?::(.*)|$)", re.I
)
_GROUP = r"(?:new )?(?:medications?|prescriptions?|drugs?|rx|labs?|laboratory|tests?|imaging|referrals?)"
_MARK = re.compile(r"( *)(?:([-*+\u2022\u2013]) +|\(?(\d{1,2})[.)] +|(\|)(?: *\d{1,2} *\|)?)?")
_ENDS = re.compile(
    r".*(?::|\b(?:medications|drugs|following|avoid|plans?))$|(?:none|not?|nothing|considered|deferred|future|contingency)\b(?!.*:)",
    re.I,
)
_ONE_ENTRY = re.compile(r"referr|consult|\b(?:not?|if|stop|defer|avoid|discontinu)", re.I)
_OTHER_TABLE = re.compile(r"\b(?:not?|value|result|consider|defer|suggest|recommend|future|stop|discontinu)", re.I)
_OTHER_ACT = re.compile(r"(?:stop|discontinue|continue)\w*:? \w|(?:follow-up )?(?:visit|appointment) with", re.I)


def _style(line: str) -> tuple[int, str, str]:
    """Its indent, its kind of mark, and what follows that."""
    mark = _MARK.match(line)
    assert mark
    return len(mark[1]), mark[2] or mark[4] or "1" * bool(mark[3]), line[mark.end() :].strip(" |")


def _under(heading: str, lines: list[str], is_order: Callable[[str], bool]) -> list[str]:
    """The list ends at the first line that is set otherwise, or that may head something else."""
    items: list[str] = []
    style, grouped, gap = None, False, False
    for line in lines:
        indent, mark, text = _style(line)
        if not text or (re.fullmatch(r"[-=:| ]+", line) and (mark == "|" or not style)):
            gap = gap or not text
            continue
        if re.fullmatch(rf"[# ]*{_GROUP}:?", text, re.I) and (grouped or not style):
            style, grouped = None, True
            continue
        if style and indent > style[0]:
            items[-1] += f"; {text}"  # It says more about the line above.
            continue
        if style:
            afresh = gap and (mark in ("", "|") or re.match(r"\W*1[.)]", line))
            ended = bool(afresh) or (indent, mark) != style
        else:
            beside = mark and (indent, mark) == _style(heading)[:2]
            ended = bool(beside or (mark == "|" and _OTHER_TABLE.search(text)))
        text = re.sub(rf"^{_GROUP} *[:|] *", "", text, flags=re.I)
        if ended or _ENDS.match(text) or not (mark or is_order(text) or _OTHER_ACT.match(text)):
            break
        style, gap = (indent, mark), False
        items.append(text)
    return items


def has_list(text: str) -> bool:
    return any(_HEADING.fullmatch(line) for line in text.splitlines())


def listed(text: str, is_order: Callable[[str], bool]) -> Iterator[str]:
    """Each entry, without its mark. `is_order` says whether a line begins with the name of something to order."""
    lines = text.expandtabs(4).splitlines()
    headings = [(at, found) for at, line in enumerate(lines) if (found := _HEADING.fullmatch(line))]
    for at, heading in headings:
        if not (beside := (heading[1] or "").strip()):
            yield from _under(lines[at], lines[at + 1 :], is_order)
            continue
        parts = re.split(r"; *(?![^(]{0,200}\))", re.split(r"(?<!\bDr)(?<!\bH)\. ", beside)[0])
        for part in parts:
            if _ENDS.match(part) or (":" in re.sub(r"\d:\d", "", part) and not is_order(part)):
                break
            pieces = re.split(r", (?:and )?(?![^(]{0,200}\))", part)
            yield from pieces if all(map(is_order, pieces)) and not _ONE_ENTRY.search(part) else [part]
