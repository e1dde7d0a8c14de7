# As pairwise, but a verdict also says whether the better answer is far better.
defaults:
  - pairwise
  - _self_

mode: five_level
