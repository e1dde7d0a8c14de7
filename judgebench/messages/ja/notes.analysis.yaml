could_correct: "人のラベルが評価対象の無作為標本であれば、votes_are_random=true で評価者の数値を補正できます。"
too_few_labels: "補正後の区間には、ラベルつきの質問が {fewest} 問必要です：{models}。"
labels_unmatched: "{judge}（{mode}）は {models} を評価していないため、人のラベル {labels} 件のうち {lost} 件は比較していません。{spare}"
labels_spare: "{models} は評価者だけが評価しています。"
labels_share_no_id: "人のラベルと {judge}（{mode}）に共通の質問 ID がないため、一致率は出せません。"
never_met: "次のモデル群は互いに対戦していないため、{rater} のレーティングは出せません：{groups}。"
tie_added: "{rater} の評価では全勝または全敗のモデルがあります。レーティングを有限にするため、各ペアに引き分けを 1 つ加えました。"
uneven: "評価されたターンがモデルによって異なり、差には共通のものだけを使います：{model} と {opponent} の共通の質問は {questions} 問です。"
renumbered: "ID だけが変わった質問があるため、文面で対応づけました。"
ids_trusted: "質問の文面が記録されていないため、同じ ID は同じ質問とみなします。"
rubric_not_found: "このフォルダーからはルーブリックが見つからないため、観点の名前だけを表示します。"
battle_failed: "{model} が対戦中に失敗しました：{cause}"
markers_kept: "{count} 件の回答に思考の区切り記号がありますが、単なる言及の可能性があるため全文を使います：{answers}。"
many_judges: "評価者が {most} を超えるため、評価者どうしは全体の一致率・カッパ・アルファだけを出します。内訳と順位相関は、評価者を減らして分析すると得られます。"
labelled_questions: "{model} は {count} 問"
scales_differ: "{one} と {other} は尺度が異なるため、点数は比較しません。"
rubric_changed: "ルーブリックのファイルは実行後に変更されています。評価者も見た説明だけを表示します。"
battle_silent: "{model} が {seconds:g} 秒間何も出力しなかったため、呼び出しを取り消しました。遅いモデルでは arena.patience を増やしてください。"
explain_needs_verdicts: task=explain には評価者の判定が必要です。judgments=RUN を指定してください。
rewards_need_below: 報酬には尺度がないため、explain.below でどこからが失敗かを指定してください。
below_needs_grades: この判定は点数ではないため、explain.below は使われません。
kinds_need_reasons: 評価者の理由が付いた失敗がないため、explain.kinds は使われません。チェックの不合格は、見つかった内容で分類されます。
explains_one_judge: 複数の評価者の判定があるため、{rater}（{mode}）の判定を分類します。
checks_not_copied: 'kinds.yaml には次のチェックが入っていません: {names}。チェックは実行のルーブリックファイルが見つかった場合に写しますが、コードを実行するものと結果の列を読むものは写しません。'
no_kinds_proposed: '評価者は種類の一覧を返しませんでした: {cause}。より強い judge_model を使うか、explain.kinds=FILE を指定してください。'
kinds_unassigned: '{total} 件中 {count} 件の失敗に種類が付かず、max_failure_rate を超えました。judge.verdict=logprobs か、より強い judge_model を試してください。'
name_of_explanation: '{models} の失敗'
proposing_kinds: 種類を提案中
assigning_kinds: 種類に分類中
planting: 回答を書き換え中
rubric_untested: "このルーブリックで評価者が回答を不合格にできるかは、まだ確かめていません。各観点を試すには、gate.* のキーを task=audit に置き換えて同じコマンドを実行してください。"
rubric_has_only_checks: このルーブリックは評価者の要らないチェックだけなので、監査するものがありません。
probes_need_pairs: ルーブリックの監査は各観点への違反を仕込んで行うため、audit.probes は使われません。ほかのプローブには judge=pairwise を使ってください。
