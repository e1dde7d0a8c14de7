earlier_run_kept: "{folder} には同じコマンドのより完全な結果があるため、そのまま残します。今回の結果は {instead} に保存します。"
older_exports: "以前の実行のファイルが更新されずに残っています：{names}。"
