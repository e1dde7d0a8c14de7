batch_sent: '{model} へのリクエスト {count} 件をバッチ {batch} で送信しました。最長 24 時間かかります。実行を止めても、同じコマンドで結果を回収できます。'
batch_resumed: '以前の実行が {model} に送信したバッチ {batch} を回収します。'
batch_progress: 'バッチ {batch}: {status}、{total} 件中 {done} 件が終了。'
batch_in_rounds: 最大の費用で見積もると、budget_usd では {model} のすべての呼び出しをまかなえません。残りはバッチの終了を待ちます。
batch_file_gone: 'バッチ {batch} の結果ファイルがプロバイダーに残っていません。その行は失敗として数えます。'
batch_left: '{model} へのリクエスト {count} 件は未回収のバッチに含まれており、料金が再びかかります。.batch=true なら回収できます。'
batch_not_streamed: 'ここでは {model} がその場で回答するため、.batch は使われず、通常の料金がかかります。'
batch_queue_full: "アカウントの {model} 用のキューにバッチが収まりません。{seconds:g} 秒待ってから {count} 件を送信します。"
batch_files_left: "バッチの次のファイルを削除できず、{server} に残っています: {files}。"
answers_held: ".version のないアプリの回答 {count} 件は以前の実行のもので、未回収のバッチがそれらを評価しています。回収が終わると、次からはアプリに改めて問い合わせます。"
