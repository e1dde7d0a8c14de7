defaults:
  - default

app_name: judgebench
template: |
  judgebench [-m] key=value ...

  Generates answers, judges them, and logs the figures with their intervals to MLflow.
  With no key or weights:  judgebench experiment=paper
  With no key and no GPU:  judgebench experiment=quickstart
  A sweep:                 judgebench -m model=smollm2-135m,smollm2-360m judge=single,pairwise

  == Presets ==
  baseline=, judge_model= and user_model= take the presets of model. Your own go in ./conf.

  $APP_CONFIG_GROUPS
  == Keys ==
  Set any of these as key=value. To list a preset's own keys too, name it: judgebench model=openai --help

  $CONFIG
