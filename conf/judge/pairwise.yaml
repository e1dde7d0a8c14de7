# Both orders of each pair, and a win only when they agree.
defaults:
  - single
  - _self_

mode: pairwise
pairs: all            # or voted: only those that people voted on
orders: both          # or one: half the calls, in an order drawn for each question
max_pairs: null       # a seeded sample of the comparisons
against: null         # compare each model with this one, not every pair
factcheck: false      # check each answer first, and show the findings to the comparison
