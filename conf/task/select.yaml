# @package _global_
task: select
select:
  judges: []          # model presets; judge_model unless given
  prompts: []         # files, builtin or benchmark
  rubrics: []         # wordings of the same criteria
  remedies: []        # few_shot, solve_first, factcheck: each is tried alone
  examples: 3         # labelled cases to try as worked examples; 0 for none
  rewrite: null       # a model preset that proposes new wordings
  rounds: 2
  tolerance: 0.02     # the agreement that a cheaper judge may lose
  costs: []           # dollars for 1,000 items, as [NAME=1.5,OTHER=20]
