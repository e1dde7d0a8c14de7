earlier_run_kept: "{folder} には同じコマンドのより完全な結果があるため、そのまま残します。今回の結果は {instead} に保存します。"
older_exports: "以前の実行のファイルが更新されずに残っています：{names}。"
answers_saved: "実行は途中で終わりました。{count} 件の回答は保存されています。アプリを呼び直さずに評価するには、model= の代わりに answers={path} を指定してください。"
unfinished_answers_moved: 途中で終わった以前の実行の回答を {path} に移しました。
summary_in_the_way: '{path} は壊れているか、実行のサマリーではないため、このフォルダーは使えません。フォルダーを削除するか、別の output_dir を指定してください。'
rows_lost: '{path} は {count} 行ですが、実行時には {written} 行が書かれました。ファイルを復元するか、再実行してください。これらの行だけを使うには、ファイルを実行フォルダーの外にコピーしてください。'
answers_of_unfinished_run: "{path} は途中で終わった実行のもので、一部のケースが欠けているかもしれません。それらも数えるには、同じ questions= も指定してください。"
