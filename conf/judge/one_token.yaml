# AlpacaEval's comparison: one order, and the probabilities of a one-token reply.
defaults:
  - pairwise
  - _self_

mode: one_token
orders: one
verdict: logprobs
max_new_tokens: 1
temperature: 1.0
