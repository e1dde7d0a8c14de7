elyza_fixes_no_judge: "ELYZA-tasks-100 fixes no judge, prompt or generation setting, so scores from different sources do not compare."
jemhopqa_matches_strings: "JEMHopQA's own metric matches strings, so a judge's pass rate does not compare with published figures."
