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


def cells_of(markdown):
    return [html.unescape(re.sub(r"<[^>]+>", "", cell)) for cell in re.findall(r"<td>(.*?)</td>", to_html(markdown))]


@pytest.mark.parametrize("edge", ["|", ""])
@pytest.mark.parametrize("gap", [" ", ""])
def test_prices_in_a_table_are_no_formula(edge, gap):
    rows = [("$$", "a"), ("$$", "b"), ("c", "$$"), ("d", "$$$"), ("$", "$$")]
    lines = [edge + f"{gap}|{gap}".join(row) + edge for row in [("x", "y"), ("---", "---"), *rows]]
    assert cells_of("\n".join(lines)) == [cell for row in rows for cell in row]


@pytest.mark.parametrize(
    ("cell", "shown"),
    [("`a|b`", "a|b"), ("`a || b`", "a || b"), ("$|x|$", "|x|"), (r"`a\|b`", r"a\|b"), (r"$\|v\|$", r"$\|v\|$")],
)
def test_a_bar_in_code_or_a_formula_ends_no_cell(cell, shown):
    assert cells_of(f"| a | b |\n|---|---|\n| {cell} | last |") == [shown, "last"]


@pytest.mark.parametrize(
    "text",
    [
        "| a | b |\n|---|---|\n| 1 | 2 | extra |",
        "It is $$ or $$$ here",
        "Cheap ($), dear ($$) or both ($$), not ($)",
        "Sushi: $$\nTacos: $$",
        "The plan is $20 (about 27 CAD$).",
        "Cost: $12, or 15$ abroad.",
        "=$A1+B$1. Regex ^a$",
        "handlers[0](event) and f[0]() and [](http://a.example)",
        "> " * 30 + "deep",
        r"$\cancel{x}$",
        r"$\phantom{x}y$",
        r"$\begin{unknown}a\end{unknown}$",
        r"$\begin{array}{c|c}a&b\end{array}$",
        r"$\text{cost \$5}$",
        r"$x = the sum$",
        r"\$5 and \$",
    ],
)
def test_what_is_not_understood_is_shown_as_written(text):
    assert text_of(text) == text


@pytest.mark.parametrize(
    ("latex", "shown"),
    [
        (r"$\$18$", "$18"),
        (r"$a \not\equiv b$", "a≢b"),
        (r"$$x\tag{1}$$", "x\u2003\u2003(1)"),
        (r"$\begin{cases}a\\[4pt]b\end{cases}$", "{ab"),
        (r"$\sin\alpha \le \sqrt{2} \times \mathbb{R}$", "sinα≤2×ℝ"),
        (r"$\boxed{\text{so it is}}$", "so\u00a0it\u00a0is"),
    ],
)
def test_a_formula_is_drawn_with_its_meaning(latex, shown):
    assert "<math" in to_html(latex) and text_of(latex) == shown


def test_words_after_a_fence_are_kept():
    assert text_of("```python print(1)\nprint(2)\n```") == "python print(1)\nprint(2)"
