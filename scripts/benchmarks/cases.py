"""Peak memory of a whole run: 2,000 cases with a point on each of 10 rows, a loopback judge and export=workbook."""

import json
import resource
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import openpyxl
from openpyxl.worksheet.cell_range import CellRange
from timing import print_machine

CASES, POINTS = 2000, 10


class Judge(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        case = hash(self.rfile.read(int(self.headers["Content-Length"])))
        marks = {
            n: {"reason": f"回答は{case + n}について述べています。" * 2, "mark": "pass" if (case + n) % 50 else "fail"}
            for n in range(1, POINTS + 1)
        }
        body = json.dumps({"choices": [{"message": {"content": json.dumps(marks)}, "finish_reason": "stop"}]}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


def write_cases(path: Path) -> None:
    book = openpyxl.Workbook()
    page = book.active
    page.append(["No.", "入力", "実際の結果", "期待結果"])
    for case in range(CASES):
        first = [case + 1, f"注文{case}の返品について教えてください。", f"注文{case}は30日以内なら返品できます。" * 15]
        for point in range(POINTS):
            page.append([*([None] * 3 if point else first), f"注文{case}の条件{point}を案内する"])
        top = 2 + case * POINTS
        page.merged_cells.ranges.update(CellRange(f"{c}{top}:{c}{top + POINTS - 1}") for c in "ABC")
    book.save(path)


def measure_run(folder: Path, keys: str) -> None:
    """Runs judge=rubric in this folder, against the loopback judge."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Judge) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        keys += " judge=rubric output_dir=out cache_dir=cache judge_model=openai"
        judge = ["judge_model.name=judge", f"judge_model.base_url=http://127.0.0.1:{server.server_port}/v1"]
        command = [sys.executable, "-m", "judgebench", *keys.split(), *judge, "tracking_uri=sqlite:///mlflow.db"]
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        server.shutdown()
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{used.ru_utime + used.ru_stime:.0f} CPU seconds, {used.ru_maxrss * 1024 / 1e6:.0f} MB at the peak")


if __name__ == "__main__":
    print_machine()
    with tempfile.TemporaryDirectory() as temporary:
        write_cases(Path(temporary) / "cases.xlsx")
        measure_run(Path(temporary), "answers=cases.xlsx export=workbook")
