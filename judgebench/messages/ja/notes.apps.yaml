app_not_cached: "{model} には .version がないため、実行のたびに問い合わせます。同じフォルダーで再実行すると回答は置き換わります。"
app_without_history: "{model} は会話の履歴を受け取らないため、2ターン目以降も質問だけを渡しました。"
app_retried: "{model} の回答のうち {count} 件は、再試行で得られたものです。応答時間は最後の試行のものです。"
extras_empty: "{model} の回答 {total} 件のうち {count} 件で、{name} が空でした。"
