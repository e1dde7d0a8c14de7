continuous_batching_failed: "transformers の連続バッチ処理が失敗したため（{cause}）、独自のループで続けます。"
continuous_batching_ended: "スレッドが終了しました"
vllm_is_faster: "vLLM がインストールされています。model.engine=vllm のように engine を指定すると、{model} を vLLM で実行でき、速くなる見込みです。"
vllm_args_need_vllm: "vllm_args には engine=vllm が必要です。"
