# ELYZA-tasks-100: 100 Japanese tasks, graded from 1 to 5 by a reference and each task's marking notes.
name: elyza_tasks_100
plugin: elyza
language: ja
questions: elyza_tasks_100/test.csv
results:
  gpt-4o: elyza_tasks_100/results/gpt-4o.json
  Llama-3-ELYZA-JP-8B-Q8_0: elyza_tasks_100/results/Llama-3-ELYZA-JP-8B-Q8_0.json
results_judge: gpt-4o-mini
baseline: gpt-4o
usual:
  judge: marking_notes
  generation: greedy
