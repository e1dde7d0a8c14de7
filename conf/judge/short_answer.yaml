# Right or wrong against a short reference, however it is worded.
defaults:
  - single
  - _self_

mode: short_answer
