kind: "種類"
kind_share: 割合
kind_other: その他
kind_reason: 評価者の理由
kind_check: チェック {criterion} に不合格
kind_call_missing: '{subject} を呼んでいない'
kind_call_unexpected: 想定外の {subject} を呼んでいる
kind_call_out_of_order: '{subject} を呼ぶ順序が違う'
kind_call_differs: '{subject} の引数 {argument} が違う'
kind_forbidden_tools: 禁止された {subject} を呼んでいる
kind_contains: 「{subject}」がない
kind_not_contains: 「{subject}」を含む
kind_answer_is_empty: 回答が空
explain_commonest: '{model} で最も多い失敗は「{kind}」で、{total} 件中 {count} 件、{figure} です。'
explain_no_kind: '{model} には種類に分けられた失敗がありません（失敗は {count} 件）。'
explain_differs: 「{kind}」は {opponent} より {model} で多く、試行の {rate} で起きています（{opponent} は {other_rate}。種類の数を考慮した p {p}）。
explain_no_difference: モデル間で頻度の差が示された種類はありません。
explain_unjudged: 最後まで判定されず、ほかの失敗が隠れているかもしれない試行が {count} 件あります。
explain_unassigned: 呼び出しの失敗などで種類が付かなかった失敗が {count} 件あります。
explain_model_labelled: 評価者の理由の種類分けはモデルによるものです。使う前に、各種類のケースをいくつか読んでください。
kinds: "種類別の失敗"
