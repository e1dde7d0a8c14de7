samples_pooled: "同じモデル・同じ設定の異なる回答が複数の実行にあるため、サンプルとしてまとめて集計します: {names}。"
repeats_pooled: "同じ回答が複数のシードで評価されているため、繰り返しの判定としてまとめて集計します: {names}。"
greedy_once: "{count} 件の質問は温度が 0 のため、サンプルは 1 つだけです: {ids}。"
first_sample_audited: "監査には、各回答の最初のサンプルだけを使います。"
