app_not_cached: "{model} には .version がないため、実行のたびに問い合わせます。同じフォルダーで再実行すると回答は置き換わります。"
app_without_history: '{model} は履歴を受け取らないため、2 ターン目以降も単独で質問されます。body に {{{{ history }}}} か {{{{ messages }}}} を入れるか、セッションを設定するか、関数に `history` 引数を加えてください。'
app_retried: "{model} の回答のうち {count} 件は、再試行で得られたものです。応答時間は最後の試行のものです。"
extras_empty: "{model} の回答 {total} 件のうち {count} 件で、{name} が空でした。"
session_not_cached: "{model} はセッションを使いますが、保存した応答からは会話を続けられません。実行のたびに問い合わせ直し、このフォルダーで再実行すると回答を置き換えます。"
no_calls_seen: "{model} はどの回答でもツールを呼び出していません。呼び出すはずであれば、.steps_path または .steps_key を確認してください。"
player_without_steps: "ルーブリックはツール呼び出しを調べますが、{models} はそれを返せません。model=http では .steps_path を、model=python では .steps_key を設定してください。"
app_takes_no_context: ケースにシステムメッセージまたは固定の履歴がありますが、{model} には渡せません。model.body に {{{{ messages }}}} か {{{{ history }}}} を入れるか、関数に `history` 引数を追加してください。`system` 列が別の意味であれば、列名を変えてください。
system_column_sent: 各ケースのシステムメッセージは、モデル自身のシステムプロンプトの後ろに付けて送られます。
steps_path_never_matched: '{model} の .steps_path はどの応答にも一致しなかったため、ツールを呼んだかどうか分かりません。パスを確かめるか、必ずツールを呼ぶケースを加えてください。'
stream_is_prefixed: アプリは 0:"text" のような行からなる AI SDK の旧データストリームを返しますが、この形式は読めません。model=python で呼ぶか、Server-Sent Events で返すようにしてください。
call_outside_path: "steps_path が選ばない呼び出し"
rest_of_reply: "応答のほかの部分"
