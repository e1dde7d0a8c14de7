nothing_leaves: テキストはこのマシンの外に送信されません。
nothing_leaves_dry: 実行しても、テキストはこのマシンの外に送信されません。
text_sent: 'テキストの送信先：{hosts}。'
text_sent_dry: '実行した場合のテキストの送信先：{hosts}。'
recipient: '{host}（{senders}）'
and: ' と '
unpriced: '{model} の料金が不明です。{keys} を、100 万トークンあたりのドルで設定してください。'
price_keys: '{key}.price.input と {key}.price.output'
price_keys_in_preset: プリセットの price.input と price.output
calls: 呼び出し {calls} 回、キャッシュ利用 {cached_calls} 回。
tokens: 入力 {prompt_tokens:,} トークン、出力 {completion_tokens:,} トークン、{cost}{guessed}。
cost: 費用 {amount}
cost_unknown: 費用は不明（{models} の料金が未設定）
guessed: （うち {estimated_calls} 回は推定）
unknown: 不明
tiny: $0.0001 未満
plan: 見積もり（キャッシュ済みと重複を除く）
columns: モデル|呼び出し|再利用|入力トークン|出力トークン|標準の費用|最大入力|最大出力|最大の費用
total: 呼び出しは {calls} 回の予定です。費用は標準で {typical}、最大で {most} です。
total_unknown: 呼び出しは {calls} 回の予定です。費用は不明です。
budget_covers: "{key}={budget:g} で足ります。"
budget_may_stop: "{key}={budget:g} では途中で止まることがあります。"
budget_stops: "{key}={budget:g} では途中で止まる見込みです。"
price: '{model} の料金は、100 万トークンあたり入力 ${input:g}、出力 ${output:g} です{dated}。'
dated: （{date} 時点）
batched: '{model} はバッチで呼び出し、料金は通常の半額です。バッチごとに最長 24 時間かかります。'
needs_key: '{model} には API キーが必要ですが、設定されていません。'
assumptions: 「標準」は、応答を {reply} トークン（推論するモデルはさらに {reasoning} トークン）とし、ASCII は 4 文字、それ以外は 1 文字を 1 トークンと数えます。「最大」は、すべての応答と推論が上限に達するものとし、1
  バイトを 1 トークンと数えます。応答の内容に左右される呼び出しは、回数が変わることがあります。
dry_run: ドライランのため、呼び出しも保存もしていません。
sweep_total: "スイープ全体（{jobs} ジョブ）：{total}"
