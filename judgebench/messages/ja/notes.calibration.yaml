corrected_by_several: "補正値は評価者ごとに表示しますが、次のすべての判定を使っています：{names}。"
uneven_clues: "ラベルのある項目とない項目とで得られている割合が異なるため、補正に使わなかった情報があります：{clues}。"
verdicts_of: "{rater} の判定"
answers_lengths: "回答の長さ"
cases_labelled_in_part: "{model} のケース合格率は補正していません。{count} ケースは一部にしかラベルがありません。ケースのすべてのターンと観点にラベルを付けてください。"
labels_on_some_tries: '{model} の試行のうち、各ケースの最初の試行など一部にしかラベルがありません。残りの試行は異なる可能性があるため、補正値には区間を付けず、主要な数値にもしません。'
