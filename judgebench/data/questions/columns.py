"""Lists the names that each of our columns goes by."""

ID = ("question_id", "id")
QUESTION = ("question", "prompt", "質問")
ANSWER = ("answer", "response", "output", "回答")
REFERENCE = ("reference", "references", "reference_answer", "模範解答")
CATEGORY = ("category", "カテゴリ", "カテゴリー")
SAMPLE = ("sample", "trial", "試行")
MODEL = ("model_id", "model", "モデル")

EXPECTED = "expected"
# Where a row keeps the expected results that are not in its checklist. No header has this name, for its space.
UNLISTED = "unlisted points"
# Testers' headers, by what they stand for. Each counts only where no column has one of the names above.
USUAL = {
    "question_id": (
        *("テストid", "ケースid", "テストケースid", "test_id", "case_id", "test_case_id", "prompt_id"),
        *("conversation_id", "session_id", "thread_id", "会話id"),
        *("no.", "no", "#", "番号", "項番", "テストno", "テストno.", "ケースno", "ケースno."),
    ),
    "question": ("入力", "入力内容", "入力文", "質問文", "質問内容", "input"),
    "answer": ("実際の結果", "実際の回答", "実際の出力", "実行結果", "actual", "actual_result", "actual_output"),
    EXPECTED: (
        *("期待結果", "期待値", "期待する結果", "期待される結果", "期待する回答"),
        *("expected", "expected_result", "expected_output", "expected_answer"),
    ),
    "turn": ("ターン", "ターン番号", "ターンno", "ターンno.", "turn_no", "turn_no.", "turn_number"),
    "category": ("観点", "テスト観点", "capability"),
    "checklist": ("チェックリスト", "確認項目", "rubrics"),
}
# How the headers that export=workbook adds begin.
MARKED = ("[judge]", "[判定]")
