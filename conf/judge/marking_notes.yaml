# A grade from 1 to 5, by the reference and the task's `eval_aspect`.
defaults:
  - single
  - _self_

mode: marking_notes
