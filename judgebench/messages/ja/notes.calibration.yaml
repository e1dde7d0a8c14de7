corrected_by_several: "補正値は評価者ごとに表示しますが、次のすべての判定を使っています：{names}。"
uneven_clues: "ラベルのある項目とない項目とで得られている割合が異なるため、補正に使わなかった情報があります：{clues}。"
verdicts_of: "{rater} の判定"
answers_lengths: "回答の長さ"
