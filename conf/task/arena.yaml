# @package _global_
task: arena
arena:
  models: []          # two or more model presets, for battles
  run: null           # a finished run's folder, for labelling
  store: arena.db     # the votes and labels; valid input for votes=
  overlap: 0.2        # the share of items that a second person labels too
  host: 127.0.0.1     # any other needs an access token
  port: 8000
  allowed_hosts: []   # other names that the site is reached by; these need a token too
  token_env: JUDGEBENCH_ARENA_TOKEN
  max_prompt_chars: 8000
  patience: 75        # the seconds for which a model may write nothing
  prompts_per_minute: 20
  requests_per_minute: 600
