"""The names that each of our columns goes by."""

ID = ("question_id", "id")
QUESTION = ("question", "prompt", "質問")
ANSWER = ("answer", "response", "output", "回答")
REFERENCE = ("reference", "references", "reference_answer", "模範解答")
CATEGORY = ("category", "カテゴリ", "カテゴリー")
MODEL = ("model_id", "model", "モデル")
