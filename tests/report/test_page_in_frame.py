import pytest
from playwright.sync_api import expect

from judgebench.report.html.render import render_report
from judgebench.report.result import RunResult, Table
from tests.browser import chromium, visit
from tests.report.runs import contest

pytestmark = pytest.mark.slow

# As MLflow's artifact viewer does it.
FRAME = """html => {
  const frame = Object.assign(document.createElement("iframe"), { width: 900, height: 300, sandbox: "allow-scripts" });
  frame.src = URL.createObjectURL(new Blob([html], { type: "text/html" }));
  document.body.append(frame);
}"""


def test_links_reach_their_sections_inside_a_sandboxed_frame():
    with chromium() as browser, visit(browser, "about:blank") as seen:
        seen.page.route("**/viewer", lambda route: route.fulfill(content_type="text/html", body="<body>"))
        seen.page.goto("http://127.0.0.1/viewer")
        seen.page.evaluate(FRAME, render_report(contest()))
        frame = seen.page.frame_locator("iframe")
        for name in ("questions", "leaderboard"):
            frame.locator(f"nav a[href='#{name}']").click()
            assert abs(frame.locator(f"#{name}").evaluate("node => node.getBoundingClientRect().top", timeout=5000)) < 2
        assert seen.errors == []


def test_a_link_to_another_file_is_only_its_path_inside_a_sandboxed_frame():
    jobs = Table("Each job", ["report"], [["../job 0/report.html"]], links=frozenset({(0, 0)}))
    with chromium() as browser, visit(browser, "about:blank") as seen:
        seen.page.evaluate(FRAME, render_report(RunResult(tables=[jobs])))
        cell = seen.page.frame_locator("iframe").locator("#tables td")
        expect(cell).to_have_text("../job 0/report.html")
        expect(cell.locator("a")).to_have_count(0)
