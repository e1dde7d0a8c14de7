elyza_fixes_no_judge: "ELYZA-tasks-100 は評価者、プロンプト、生成設定を定めていないため、出どころの異なるスコアどうしは比較できません。"
jemhopqa_matches_strings: "JEMHopQA 本来の指標は文字列の一致で測るため、評価者による合格率は公表値と比較できません。"
