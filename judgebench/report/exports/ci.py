"""Writes a gate's result for a CI service, as JUnit XML or a Markdown comment.

Text from users and models is escaped.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal
from xml.etree import ElementTree

from judgebench.analysis.account import CaseResult, State
from judgebench.analysis.estimator import grouped
from judgebench.messages import Phrases
from judgebench.report.examples import case_name, reasons_for
from judgebench.report.result import Example, Section
from judgebench.report.text.characters import printable
from judgebench.report.text.markdown import inline, markdown_table

# Hosts limit the size of a comment or a job summary; report.html has the rest.
_MOST_EXAMPLES = 10
_LONGEST_TEXT = 1000
# A gate's states from the gravest, each with what it is in JUnit.
JUNIT_PROBLEMS: dict[str, Any] = {"failed": "failure", "incomplete": "error", "undecided": "error", "passed": None}
_CASE_PROBLEMS: dict[State, Any] = {"failed": "failure", "unjudged": "error", "left_out": "skipped", "passed": None}
_MOST_IN_JUNIT = 50


@dataclass(frozen=True)
class Check:
    """One test in the JUnit file."""

    name: str
    problem: Literal["failure", "error", "skipped"] | None
    lines: Sequence[str]
    examples: Sequence[Example]


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…"


def _fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{printable(text)}\n{fence}"


def markdown(result: Section) -> str:
    blocks = [f"## {inline(result.lead[0])}", "\n".join(f"- {inline(line)}" for line in result.lead[1:])]
    blocks += map(markdown_table, result.tables)
    for group, examples in grouped(result.examples, lambda example: example.group).items():
        blocks.append(f"### {inline(group)}")
        for example in examples[:_MOST_EXAMPLES]:
            blocks.append(f"#### {inline(example.title)}")
            blocks += (f"{inline(label)}\n\n{_fenced(_cut(text))}" for label, text in example.all_texts)
        if len(examples) > _MOST_EXAMPLES:
            blocks.append("… (report.html)")
    return "\n\n".join(blocks) + "\n"


def junit(gates: Sequence[Check], cases: Sequence[Check]) -> str:
    """Writes JUnit XML with two suites: one for the gate, and one with a test for each case."""
    root = ElementTree.Element("testsuites")
    _add_suite(root, "judgebench", "judgebench.compare", gates)
    _add_suite(root, "judgebench cases", "judgebench.cases", cases)
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'


def _add_suite(root: ElementTree.Element, name: str, group: str, checks: Sequence[Check]) -> None:
    problems = [check.problem for check in checks]
    counts = {"tests": len(checks), "skipped": problems.count("skipped")}
    counts |= {"failures": problems.count("failure"), "errors": problems.count("error")}
    suite = ElementTree.SubElement(root, "testsuite", {"name": name} | {k: str(n) for k, n in counts.items()})
    for check in checks:
        case = ElementTree.SubElement(suite, "testcase", classname=group, name=printable(check.name))
        said = printable("\n".join(check.lines))
        if check.problem:
            ElementTree.SubElement(case, check.problem, message=printable(check.lines[0])).text = said
        cases = (
            "\n".join([example.title, *(f"{label}: {_cut(text)}" for label, text in example.all_texts)])
            for example in check.examples[:_MOST_IN_JUNIT]
        )
        ElementTree.SubElement(case, "system-out").text = printable("\n\n".join([said, *cases]))


def case_checks(cases: Sequence[CaseResult], say: Phrases) -> list[Check]:
    """Makes a JUnit test for each case, with the critical ones first."""
    several = len({case.model for case in cases}) > 1
    return [
        Check(case_name(case, several), _CASE_PROBLEMS[case.state], reasons_for(case, say), ())
        for case in sorted(cases, key=lambda case: not case.critical)
    ]
