# JEMHopQA: 120 Japanese questions of fact, largely about Japan, marked right or wrong against a short reference.
name: jemhopqa
plugin: jemhopqa
language: ja
questions: jemhopqa/dev.json
include_stale: false
usual:
  judge: short_answer
  generation: greedy
