replica_replaced: A replica of {model} died, and was replaced.
tokenizer_loses_text: 'The tokenizer of {model} loses text: {text!r} comes back as {returned!r}.'
no_sentencepiece: "{model} has no SentencePiece model, so its converted tokenizer is used."
published_judge_retired: "The published figures' judge, {judge}, has a shutdown date of {day}. From that day, no new run can be judged as they were."
official_judge_differs: "This benchmark's official ranking is judged by {judge}, with style control. These settings are its tool's other set-up."
