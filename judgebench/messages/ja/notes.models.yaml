replica_replaced: '{model} のレプリカが停止したため、新しいものに入れ替えました。'
tokenizer_loses_text: '{model} のトークナイザーは文字を失います。{text!r} が {returned!r} になります。'
no_sentencepiece: "{model} に SentencePiece のモデルがないため、変換済みのトークナイザーを使います。"
