# JEMHopQA: 120 Japanese questions of fact, largely about Japan, marked right or wrong against a short reference.
name: jemhopqa
plugin: jemhopqa
language: ja
questions: jemhopqa/dev.json
include_stale: false
reference_notice: >-
  JEMHopQA's own metric matches strings, so a judge's pass rate does not compare with published figures.
usual:
  judge: short_answer
  generation: greedy
