preferences_need_one_rater: "export=preferences は 1 つの評価者の判定を使いますが、複数あります：{names}。"
preferences_of_other_task: export=preferences と export=sft には task=evaluate または task=analyze が必要です。
preference_keys_need_export: "これらのキーには export=preferences が必要です。"
margin_needs_probabilities: "preferences.margin には勝ちの大きさが必要です。採点、報酬モデル、judge.verdict=logprobs のいずれかを使ってください。判定はキャッシュに残っています。"
preferences_written: "{name} には {count} 組のペアがあります。そのうち {longer} では、選ばれた回答のほうが長くなっています。"
preferences_none: "{name} は空です。判定済みのペアか、同じ質問への複数の採点済み回答（generation.samples=4 など）が必要です。"
preferences_left_out: "{name} から除いたもの：{causes}。"
pairs_tie: "引き分け {count} 件"
pairs_inconsistent: "順序で判定が変わったもの {count} 件"
pairs_failed: "エラーになった判定 {count} 件"
pairs_margin: "preferences.margin 未満のもの {count} 件"
pairs_alone: "同じ会話に続く比較相手のない回答 {count} 件"
pairs_unanswered: "回答がないもの {count} 件"
pairs_other_history: "それまでのターンが異なり、プロンプトを共有しないもの {count} 件"
pairs_with_calls: "ツール呼び出しを含むもの {count} 件"
pairs_later_turn: システムメッセージや以前のターンがあり preferences.format=messages が必要なもの {count} 件
preference_needs_prompt: "chosen と rejected には prompt 列が必要です。ない場合は、ユーザーの発言から始まるメッセージのリストにしてください。"
preference_sides_differ: "chosen と rejected で、ユーザーの発言が一致しません。"
dataset_read: "{name} をデータセットとして読みます（分割 {split}、{count} 行）。"
dataset_too_large: "{name} は {megabytes} MB を超えています。split='train[:1000]' のように一部を指定してください。"
dataset_unreadable: "データセット {name} を読めません：{cause}"
dataset_needs_split: "{name} の分割を split= で選んでください。あるのは {splits} です。"
split_needs_dataset: "split= は Hugging Face のデータセット（フォルダーか hf:名前）用ですが、この実行では読み込んでいません。"
needs_train_extra: "{name} が必要です。judgebench のフォルダーで scripts/install train を実行してください。"
completions_misfit: "プロンプトが {prompts} 件、補完が {completions} 件あります。補完ごとに 1 つ、または全体で 1 つのプロンプトを指定してください。"
prompt_lacks_question: "プロンプト {number} にユーザーの発言がありません。"
judge_model_needed: "judge_model を指定してください。不要なのはチェックだけのルーブリックの場合です。"
rewards_need_rivals: "ペアを比べる評価者で報酬を出すには、同じプロンプトへの補完が複数必要です。"
open_judge_has_settings: "OpenJudge は設定と予算を持っているため、別に指定しないでください。"
step_not_judged: "ステップ {step} のモデルの数値は得られませんでした：{cause}"
sft_written: '{name} には、{total} 件の質問とターンのうち {count} 件の最良の回答があります。残りには、{floor} 以上で、途中で切れておらず、ツールを呼び出していない回答がありません。'
sft_needs_values: export=sft には回答ごとの点数、報酬、またはルーブリックが必要です。ペアを比べる評価では得られません。
sft_needs_floor: export=sft と sft.floor は一緒に指定してください。下限は点数、報酬、または 1 のような観点の割合です。
sft_floor_off_the_scale: sft.floor がこの評価の尺度（{low:g}〜{high:g}）の範囲外です。
