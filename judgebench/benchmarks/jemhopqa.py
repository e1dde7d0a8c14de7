"""JEMHopQA: Japanese questions of fact, each with a short answer."""

from collections.abc import Iterable

from judgebench.benchmarks.base import Benchmark, Judged
from judgebench.data.downloads import DataFolder
from judgebench.data.tables.reading import FileSettings, read_rows
from judgebench.messages import note
from judgebench.records import Estimate, Question


class JemHopQa(Benchmark):
    questions: str
    # Also ask the questions whose answers may have changed since they were written.
    include_stale: bool = False

    def load_questions(self, folder: DataFolder) -> list[Question]:
        rows = read_rows(folder.fetch(self.questions), FileSettings())
        kept = [row for row in rows if self.include_stale or not row.get("time_dependent")]
        if len(kept) < len(rows):
            note("stale_questions", count=len(rows) - len(kept))
        return [
            Question(
                id=row.id("qid") or str(row.number),
                turns=(row.text("question") or "",),
                category=row.text("type"),
                references=(row.text("answer"),),
            )
            for row in kept
        ]

    def estimates(self, judged: Judged) -> Iterable[Estimate]:
        """Adds a note about JEMHopQA's string matching, and gives no estimates."""
        note("jemhopqa_matches_strings")
        return ()
