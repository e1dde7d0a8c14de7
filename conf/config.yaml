defaults:
  - _self_
  - task: evaluate
  - benchmark: mt_bench
  - model: vicuna
  - model@baseline: released
  - model@judge_model: gpt-6.2-sol
  - model@user_model: null
  - generation: mt_bench
  - judge: single
  - language: auto
  - early_stop: null
  - experiment: null
  - override hydra/help: judgebench
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

models: []            # several model presets in one run, in place of model
question: null        # one ad hoc question
questions: null       # your own questions, in place of the benchmark's
references: null      # your own reference answers
answers: null         # judge these and generate nothing: a file, a folder, a list, "released" or traces:EXPERIMENT
judgments: null       # recorded judges' verdicts, for task=analyze; as answers
votes: null           # people's labels; as answers
raters: null          # a glob that keeps some of the people, such as expert_*
model_raters: null    # raters in votes= that are models, as names or globs
human_raters: null    # raters that are people, whatever their names suggest
votes_are_random: false   # the votes are a random sample, so they can correct the judge
wanted_width: null    # of a corrected interval: 0.1 for a rate, 0.5 for a score
export: null          # also write csv, xlsx, workbook, fastchat, latex, markdown, pdf, png, failures, traces, preferences or sft
preferences:
  margin: 0.0         # the least lead of a chosen answer, in the verdicts' own unit
  format: messages    # or text
sft:
  floor: null         # the least grade, reward or share of the criteria that export=sft takes
label_sheet:
  items: null         # write a blind sheet of this many random items for people to label
  unsure: null        # and one of at most this many that the judge was unsure of
  format: xlsx
encoding: utf-8       # of CSV and TSV files, and of a rubric
columns: {}           # our name to yours, as columns.question=Prompt
layout: null          # FILE.py:FUNCTION, which turns each row of your file into our layout
trace_filter: null    # MLflow's filter string, for answers=traces:EXPERIMENT
split: null           # of a Hugging Face dataset, given as its folder or as hf:NAME
sheets: null          # the sheets of a workbook to read; by default every sheet of cases

ui_language: null     # en or ja, for the terminal and the report alone; language also sets the judge's prompt
verbose: false        # print every table in full, and each job of a sweep

limit: null           # a quick subset, spread over the categories
max_turns: null       # ask only the first turns; with user_model, 10 unless set
seed: 0
max_failure_rate: 0.2
dry_run: false        # only say what the run would cost
budget_usd: null      # for each job
sweep_budget_usd: null   # for all the jobs of a sweep together
detect: null          # a difference, such as 0.03: says how many questions would show it
local_only: false     # refuse to send text to any other machine
overlap: true         # start each call as soon as what it needs exists; false runs one stage after the other

user:                 # how user_model=PRESET writes, when it plays the user of cases that have a goal
  max_new_tokens: 512
  temperature: 0.7

gate:                 # exit 1 unless the run reaches these, in task=evaluate and task=compare
  min_case_pass_rate: null
  min_score: null
  min_pass_k: null    # the chance that k tries of a case all pass
  k: null             # by default, the number of tries
  critical: null      # COLUMN=VALUE: these cases must all pass

ray:                  # any of these runs in-process models as replicas
  replicas: null      # a number, or auto: one for each GPU or group of GPUs
  gpus_per_replica: null   # 1 where there are GPUs
  address: null       # an existing cluster; null starts one on this machine

output_dir: null      # a new folder under ./outputs
cache_dir: null       # the user's cache folder
data_dir: null        # $JUDGEBENCH_DATA, else the user's cache folder
tracking_uri: null    # $MLFLOW_TRACKING_URI, else sqlite:///mlruns/mlflow.db
experiment_name: judgebench

# A run writes its own folder, so Hydra needs none but for a launcher's files.
hydra:
  output_subdir: null
  callbacks:
    launcher:
      _target_: judgebench.cli.launchers.LauncherSetup
  run:
    dir: .
  sweep:
    dir: outputs/.hydra/${now:%Y-%m-%d_%H-%M-%S}
    subdir: .
