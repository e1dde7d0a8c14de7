# As five_level, but with Arena-Hard's prompt where the benchmark has it, and its rules for reading a reply.
defaults:
  - pairwise
  - _self_

mode: arena_hard
max_new_tokens: 4096
options:
  labels: sole        # two different labels are unreadable; or last
