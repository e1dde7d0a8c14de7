import html
import re

import pytest

from judgebench.tasks.arena.markup import to_html
from tests.harness import read_jsonl


def text_of(markdown):
    return html.unescape(re.sub(r"<[^>]+>", "", to_html(markdown))).strip()


@pytest.mark.parametrize(
    "text", ["2*3*4 = 24", "x**2 + y**2", "(a+b)*(c+d)*2", r"\\host\_a\*", "__init__", "$5 or $6", "&lt;", "$50% off$"]
)
def test_characters_that_carry_meaning_stay(text):
    assert text_of(text) == text


@pytest.mark.parametrize(
    "text", ["**「東京」**です", "首都は**「東京」**", "答えは**42%**です", "a **b** c", "**注意：**次"]
)
def test_emphasis_needs_no_spaces_in_japanese(text):
    assert "<strong>" in to_html(text) and "*" not in text_of(text)


@pytest.mark.parametrize("text", ["$a_1 * b_2$", r"\(a_1\)", "$$\na_1\n$$", r"\[ a_1 \]"])
def test_formulas_are_drawn(text):
    assert "<msub><mi>a</mi><mn>1</mn></msub>" in to_html(text)


@pytest.mark.parametrize(
    "latex", [r"\text{<img src=x>}", r"\text{&lt;img src=x&gt;}", r"\href{javascript:x}{y}", r"\style{a}{b}", "{" * 900]
)
def test_a_formula_holds_no_markup_of_its_own(latex):
    assert not re.search(r"<img|<\w+ [^>]*(href|style|src)=", to_html(f"${latex}$"))


def test_a_released_answer_keeps_its_products(data_dir):
    rows = read_jsonl(next(data_dir.glob("mt_bench/*/claude-v1.jsonl")))
    answer = next(row for row in rows if row["question_id"] == 111)["choices"][0]["turns"][0]
    assert text_of(answer).count("*") == answer.count("*") > 0


@pytest.mark.parametrize("text", ["export PATH=$PATH:$(pwd)", "cd $HOME/$(date)", r"$\notacommand{x}$"])
def test_what_is_no_formula_that_we_can_draw_is_as_written(text):
    assert text_of(text) == text


@pytest.mark.parametrize("around", ["$$\n{}\n$$", "So:\n\\[{}\\]", "{}"])
def test_an_aligned_formula_is_a_table(around):
    drawn = to_html(around.format("\\begin{aligned}\nx &= 1 \\\\\n- 3 &= y\n\\end{aligned}"))
    assert drawn.count("<mtr>") == 2 and "<li" not in drawn and "&amp;" not in drawn and "aligned" not in drawn


def test_a_line_of_a_formula_is_no_item_of_a_list_and_code_is_no_formula():
    assert text_of("$$\n2x\n- 3\n$$") == "2x−3"
    assert text_of("```\necho $$\n- 3 $$\n```") == "echo $$\n- 3 $$"
