replica_replaced: '{model} のレプリカが停止したため、新しいものに入れ替えました。'
tokenizer_loses_text: '{model} のトークナイザーは文字を失います。{text!r} が {returned!r} になります。'
no_sentencepiece: "{model} に SentencePiece のモデルがないため、変換済みのトークナイザーを使います。"
published_judge_retired: "公開スコアの評価に使われた {judge} の提供終了日は {day} です。この日以降、同じ条件で新たに評価することはできません。"
official_judge_differs: "このベンチマークの公式ランキングは、{judge} による評価にスタイル補正を加えたものです。ここでの設定は、公式ツールのもう一方の構成に合わせています。"
