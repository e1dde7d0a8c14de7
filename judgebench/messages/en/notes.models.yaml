replica_replaced: A replica of {model} died, and was replaced.
tokenizer_loses_text: 'The tokenizer of {model} loses text: {text!r} comes back as {returned!r}.'
no_sentencepiece: "{model} has no SentencePiece model, so its converted tokenizer is used."
