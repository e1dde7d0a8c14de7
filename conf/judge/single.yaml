# A grade from 1 to 10 for each turn.
mode: single
references: auto      # auto, always or never
prompts: benchmark    # benchmark, builtin or a file
explain_in: null      # en or ja; follows language
verdict: text         # text or logprobs
verdict_pattern: null   # a fine-tuned judge's own format, such as "[RESULT] {verdict}"
scale: null           # of a grade, such as 1-5; null is 1-10
max_new_tokens: 2048
temperature: 0.0
few_shot: false       # three worked examples first
solve_first: false    # the judge answers the question itself first
repeats: 1            # averaged
examples: null        # a file of your own labelled cases, as task=select writes it
jury: []              # model presets, in place of judge_model
jury_weights: []      # one for each; equal unless given
cascade: []           # model presets from the cheapest; each passes on what it is unsure of
cascade_threshold: null   # the sureness under which it does, from 0 to 1; task=select sets it
