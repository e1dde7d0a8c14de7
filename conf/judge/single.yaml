# A grade from 1 to 10 for each turn.
mode: single
references: auto      # auto, always or never
prompts: benchmark    # benchmark, builtin or a file
explain_in: null      # en or ja; follows language
verdict: text         # text or logprobs
scale: null           # of a grade, such as 1-5; null is 1-10
max_new_tokens: 2048
temperature: 0.0
few_shot: false       # three worked examples first
solve_first: false    # the judge answers the question itself first
repeats: 1            # averaged
jury: []              # model presets, in place of judge_model
