# What each key means. Names and defaults come from the code, and reference.py refuses a key that only one side has.
run:
  task: "What to do: `evaluate`, `generate` (stop after the answers), `analyze` (work from recorded verdicts), `audit`, `select`, `train`, `compare`, `arena` or `ui`."
  model: The [preset](presets.md#model) that answers.
  models: Several presets that answer in one run, in place of `model`.
  baseline: The opponent in a mode that compares. `released` is the benchmark's stored answers, and `baseline.name=gpt-4` picks another of them.
  judge_model: The preset that judges.
  user_model: A preset that [plays the user](simulated_user.md). Its `system_prompt` gives every user a manner.
  generation: A [preset](presets.md#generation) of generation settings.
  judge: The judge's [mode](judging.md).
  benchmark: The [benchmark](benchmarks.md) whose questions are asked.
  language: "`en` or `ja`, for the judge's instructions and for all that people read. It follows the questions unless it is set."
  ui_language: The language of the terminal, the report and the sheets alone. It leaves the judge's prompt as it is.
  verbose: Prints every table in full, and the whole output of each job of a sweep.
  question: One question, typed on the command line.
  questions: A [file](files.md) of your own questions, in place of the benchmark's.
  references: A file of your own reference answers.
  answers: Answers to judge, so that nothing is generated. It takes a file, a folder, a list, `released` or `traces:EXPERIMENT`.
  judgments: Recorded verdicts of judges, given as `answers` are.
  votes: People's labels, given as `answers` are.
  raters: A glob that keeps some of the people in `votes`, such as `expert_*`.
  model_raters: Names or globs of the raters that [are models](files.md#judgments-and-votes).
  human_raters: Names or globs of the raters that are people, whatever their names suggest.
  votes_are_random: Says that the labels are a random sample, so that they can [correct the judge](../methods/calibration.md).
  wanted_width: The width of a corrected interval for which labels are planned. It is 0.5 for a score and 0.1 for a rate unless it is set.
  layout: A function of yours, as `FILE.py:FUNCTION`, that turns each row of your answers or questions into our layout.
  trace_filter: MLflow's own filter string, which chooses among the traces of `answers=traces:EXPERIMENT`.
  export: "Further outputs, one or a list: `csv`, `xlsx`, `workbook`, `fastchat`, `latex`, `markdown`, `pdf`, `png`, `failures`, `traces`, `preferences`, `sft`, or a benchmark's own layout."
  split: The split of the Hugging Face datasets that the run reads.
  paper_tables: The tables of the MT-Bench paper to lay out. The `paper` experiments set it.
  encoding: The encoding of CSV and TSV files and of a rubric, such as `cp932`.
  columns: Maps our names for columns to yours, as in `columns.question=Ask`.
  sheets: The sheets of a workbook to read. Every visible sheet of cases is read unless it is set.
  limit: Takes this many questions, evenly over the categories. With one `seed`, a larger limit only adds questions.
  max_turns: Asks only the first turns. With `user_model` it is the most messages that the user sends, and 10 unless it is set.
  seed: The seed of everything random.
  max_failure_rate: If a larger share of a model's answers or verdicts fails, the exit code is 3.
  dry_run: Prints the calls, tokens and price of what is not cached, and calls nothing.
  budget_usd: Stops before a call that could take the job past this many dollars.
  sweep_budget_usd: The same for all the jobs of a sweep together. It needs them in one process, so it does not go with a launcher.
  early_stop: "[Stops asking](sweeps.md#stopping-early) once the `best` model, or the whole `order`, is known."
  detect: A difference that you care about, in points of a score or as a fraction of a rate. The run says how many questions would show it.
  local_only: Refuses to send text to any other machine.
  overlap: "[Starts each call](running.md#what-runs-at-the-same-time) as soon as what it needs exists. `false` runs one stage after the other."
  output_dir: The run's folder. It is a new one under `./outputs` unless it is set. A folder that holds a different run is refused.
  cache_dir: Where replies are cached. It is in your cache folder unless it is set.
  data_dir: Where benchmarks are kept. It is `$JUDGEBENCH_DATA`, or else in your cache folder, unless it is set.
  tracking_uri: The MLflow store. `$MLFLOW_TRACKING_URI` is used if it is set and this is not.
  experiment_name: The MLflow experiment.
  next_command: A command that the run suggests at its end, for a preset to set.
generation:
  max_new_tokens: The longest answer.
  temperature: The temperature of every question. Unless it is set, a question's own `required_temperature` is used, and then its category's.
  category_temperatures: A temperature for each category.
  default_temperature: The temperature of all other questions.
  top_p: The share of probability that sampling keeps.
  repetition_penalty: The penalty on tokens that have come before. An API does not take it.
  num_beams: The beams of a beam search, which needs temperature 0 and a model in this process.
  no_repeat_ngram_size: Forbids repeating this many tokens in a row. It needs a model in this process.
  seed: A seed for the answers alone. It changes neither the questions that `limit` draws nor the judge's seed.
  samples: The conversations to draw for each question. A question at temperature 0 gets one.
judge:
  mode: The mode's name, or a class of your own. `judge=NAME` sets it.
  options: The mode's own options.
  references: "`auto`, `always` or `never`: [which references](judging.md#references) the judge sees."
  prompts: "`benchmark`, `builtin` or a [file of your own](judging.md#prompts)."
  explain_in: The language of the judge's reasons, where that is not `language`.
  verdict: "`text` reads the verdict in the reply, and `logprobs` reads [token probabilities](judging.md#verdicts)."
  verdict_pattern: The format of a fine-tuned judge's verdict, such as `[RESULT] {verdict}`.
  scale: The [scale](judging.md#scales) of a grade, such as `1-5`. It is 1 to 10 unless it is set.
  orders: "`both` asks each pair in both orders, and `one` in [one](judging.md#one-order)."
  against: The one model that each of the others meets. Otherwise every pair meets.
  pairs: "`voted` keeps only the comparisons that are in `votes`."
  max_pairs: Judges a seeded sample of this many comparisons.
  max_new_tokens: The longest reply of the judge.
  temperature: The judge's temperature.
  rubric: A [rubric's](rubrics.md) file, or the name of a shipped one.
  encoding: The encoding of the rubric. The run's `encoding` sets it.
  factcheck: In a comparison, checks each answer's facts first and shows the judge the findings.
  few_shot: "Puts three model-written examples first, as earlier turns: A wins, B wins and a tie, or three grades."
  examples: "A file of up to 20 of your own labelled cases to put first, as `task=select` writes it: JSON lines with `question`, `answers` and one of `winner`, `score`, `passed` or `marks`."
  solve_first: Tells the judge to answer the question itself first. With `logprobs` it does so in a call of its own, and sees that answer as the reference.
  repeats: Sends each request this many times, and pools the verdicts. It helps only if the judge samples.
  jury: Presets that judge in place of `judge_model`. Their pooled verdict is the rater `jury of ...`, and each member's is kept as its own.
  jury_weights: A weight for each member of the jury. They are equal unless it is set.
  cascade: Presets that judge [in a row](judging.md#a-cascade), from the cheapest.
  cascade_threshold: The confidence under which a judge passes a case on. It is 0.5 unless it is set, as `task=select` does from labels.
  rename_assistants: Calls the first answer B and the second A, to tell a liking for a name from a liking for a position.
gate:
  min_case_pass_rate: The gate fails if a smaller share of the cases passes everything.
  min_score: The gate fails if the mean grade is lower.
  min_pass_k: The gate fails if the chance that k tries of a case all pass is lower.
  k: The k of `min_pass_k`. It is the number of tries unless it is set.
  critical: The gate fails if a case with this `COLUMN=VALUE` does. A value alone is a category, and `a,b` names several.
early_stop:
  goal: "`best` or `order`. `early_stop=NAME` sets it."
  margin: Also stops at differences that are shown to be smaller than this.
label_sheet:
  items: Writes a [blind sheet](labels.md) of this many random items for people to label.
  unsure: Writes another sheet of at most this many cases that the judge was unsure of.
  format: "`xlsx` or `csv`."
preferences:
  margin: The least lead of a chosen answer, in grades, rewards, the share of criteria or, for pairs, probability.
  format: "`messages` or `text`."
sft:
  floor: The least grade, reward or share of the criteria that an answer needs to be written by `export=sft`.
user:
  max_new_tokens: The longest message of a simulated user.
  temperature: The simulated user's temperature. The keys of `generation` are the bot's.
ray:
  replicas: "A number of replicas, or `auto`: one for each GPU or group of GPUs, or for each node if there are none."
  gpus_per_replica: The GPUs of a replica, all on one node. It is 1 where there are GPUs, and a fraction such as 0.5 shares one.
  address: An existing cluster, as `ray.init` takes it. Otherwise one is started on this machine, whatever `RAY_ADDRESS` says.
  chunk_size: The most requests that a replica takes at once.
  start_timeout: The seconds to wait while no replica has been given its resources.
analyze:
  releases: Runs of successive releases, oldest first, or a folder of them. The run draws their [timeline](traces.md#find-the-release-that-broke-a-case).
  force: Draws it even if they were judged differently.
arena:
  models: Two or more presets, for battles. The keys of `generation` apply to all of them.
  run: The folder of a finished run with a judge, for labelling.
  store: The SQLite file of votes and labels.
  overlap: The share of items that a second person labels too.
  host: The address to listen on. Any but loopback needs an access token.
  port: The port, where 0 takes any free one.
  allowed_hosts: Other names by which the site is reached.
  token_env: The environment variable that holds the access token.
  max_prompt_chars: The longest message.
  patience: The seconds for which a model may send nothing before its call is cancelled. Reasoning counts as something.
  prompts_per_minute: The most messages from one client address.
  requests_per_minute: The most requests from one client address.
explain:
  kinds: A rubric file of your own kinds to count, in place of those that the judge would propose.
  below: A grade under this is a failure. By default it is the middle of the scale.
  sample: How many reasons the judge reads before it proposes kinds.
  cases: How many cases of each kind go into `failures.jsonl`.
audit:
  probes: The [probes](audit.md#probes) to run.
  items: The most items for each probe. `limit` lowers it too.
  answers_from: "`model` takes two samples of `model`. With `auto` that happens only if `model` is given, and otherwise the released answers serve."
  own_models: The judge's own models. By default it is the one with the judge's name.
  rewriter: A preset, or `judge`, that rewords the lists of the verbosity probe. Without one, they are repeated.
  repeats: How often the stability probe sends each request.
  math_pairs: Your own file of pairs, with `question`, `good`, `bad` and `reference`.
  factual_pairs: Your own file of pairs, with `question`, `good` and `bad`.
  pairs_language: The language of the shipped pairs. It follows the questions, so `language=en,ja` varies only the instructions.
compare:
  before: The earlier run, as its folder or its MLflow run id.
  after: The later run.
  margin: The fall that still passes, in points of a score or as a fraction of a rate (0.05 is five points).
  force: Compares runs that would be refused.
select:
  judges: The presets to choose among. It is `judge_model` unless it is set.
  prompts: Prompt files to try, or `builtin` or `benchmark`.
  rubrics: Files with other wordings of the same criteria.
  remedies: Any of `few_shot`, `solve_first` and `factcheck`. Each is tried alone.
  examples: Also tries each candidate with this many of your labelled cases as examples. 0 does not.
  rewrite: A preset that [rewords the prompt](select.md#rewriting).
  rounds: How often it does so.
  tolerance: The agreement that you would give up for a cheaper judge.
  costs: Dollars for 1,000 items, as `[NAME=0.2,OTHER=20]`. Otherwise it is what the calls cost.
  cascade: The candidates to try as a cascade, by name and from the cheapest. Otherwise the best one is looked for.
train:
  base: The encoder, chat model or reward model to start from, as a hub id or a folder.
  teacher: The rater to learn from. It is the only judge, or else `human`, unless it is set. Grades count as votes between the models that were graded.
  foreign: Votes from elsewhere, with their answers in the same files, to test on too.
  held_out: The share of the questions that is set aside, by their wording, before training.
  epochs: The passes over the votes.
  learning_rate: It is 2e-5, or 2e-4 with LoRA, unless it is set.
  batch_size: A batch holds about twice this many conversations, and every vote between them.
  max_tokens: Longer conversations are cut, and counted.
  lora: The rank of a LoRA adapter, which is merged at the end. Otherwise every weight is trained.
  device: "`cpu` keeps off the GPU."
ui:
  port: The port of MLflow's pages.
every model:
  backend: "`hf`, `openai`, `ollama`, `reward`, `python`, `http`, or [a class of your own](extending.md#a-back-end)."
  label: The model's name in results. It is the preset's name, or else `path` or `name`, unless it is set.
  system_prompt: Goes ahead of a judge's own system message, and replaces a format's default one.
  system_prompt_file: A file that holds it.
  chat_template: "For a model in this process: `vicuna`, `rinna`, `llm-jp`, `elyza`, `llama2`, `chatml`, Jinja text or a file. It is the tokenizer's unless it is set."
  stop: Strings that end a reply.
  reasoning_tokens: Is added to every token limit, for a model that thinks first.
  price: "`price.input` and `price.output` are [dollars for a million tokens](cost.md#prices), as of `price.date`."
hf:
  path: A hub id, a folder, or a [pattern of checkpoints](sweeps.md#checkpoints).
  revision: A branch or commit on the hub.
  template_options: Variables for the chat template, such as `enable_thinking`.
  tokenizer: "`sentencepiece` reads `spiece.model` or `tokenizer.model` directly. With neither file, it is `auto` and says so."
  dtype: "`auto` is bfloat16 where the hardware has it, and otherwise float16 on a GPU and float32 on a CPU."
  device: "`auto` is every CUDA GPU, or else MPS, or else the CPU."
  device_map: Goes to transformers, and wins over `device`.
  batch_size: The most rows in a batch. It is 80, or 256 on CUDA and with vLLM, unless it is set.
  batch_tokens: The most tokens in a batch's attention cache. It follows from the free memory unless it is set.
  context_length: The most tokens in a prompt and its reply, where that is not the model's own. The token limit shrinks to fit, and a prompt that does not fit is a failure.
  trust_remote_code: Runs the checkpoint's own code.
  fast_loop: "`false` uses `generate` and plain forward passes for every architecture."
  cpu_kernels: "`false` keeps torch's usual CPU kernels, which also serve if the faster ones are missing or fail."
  engine: "`auto`, `loop` or `vllm`: [what computes the replies](models.md#engines)."
  serve_timeout: The seconds that vLLM has to get ready.
  vllm_args: Further options of `vllm serve`.
reward:
  cut: Cuts a conversation that is too long, and counts that in `cut_rate`. Otherwise it is a counted failure. A chat model keeps the end, and an encoder keeps the end of the question and the start of the answer.
  output: For a head with several outputs, the label whose log-odds are the reward.
openai:
  name: The model's name on the server.
  base_url: The server. It is `OPENAI_BASE_URL`, or else OpenAI, unless it is set.
  api_key_env: The variable that holds the key. `OPENAI_API_KEY` goes to another `base_url` only if it is named here.
  api_version: For Azure only. `v1`, or a `base_url` that ends in `/openai/v1`, selects its v1 API.
  batch: Sends the calls through [OpenAI's Batch API](cost.md#batches-at-half-price).
  batch_api: "`false` says that the provider has no such API."
  concurrency: The calls under way at once.
  timeout: The seconds for each attempt, from its start to its last byte.
  max_retries: How often a call is tried again.
  retry_wait: The seconds before the first retry. The wait doubles each time, and one that the server names wins.
  max_tokens_key: It is `max_completion_tokens` for OpenAI and Azure, and otherwise `max_tokens`, unless it is set.
  omit: Any of `temperature`, `top_p`, `seed` and `stop` that the server refuses.
  logprobs: Whether the server gives log-probabilities.
  top_logprobs: How many of them to ask for.
  structured_output: Sends a request's JSON schema as a strict `response_format`. Anthropic ignores it, and goes by the prompt.
  extra_body: Further parameters, such as `reasoning_effort`.
  neutral_sampling: Values that are sent unless the request has its own. The preset `vllm` turns off a checkpoint's `top_p`, `top_k`, `min_p` and `repetition_penalty` with it.
  serve: The command of [a server to start](servers.md#a-server-that-the-run-starts).
  serve_timeout: The seconds that it has to get ready.
  max_reply_mb: A larger reply, counted after decompression, is a failed call.
ollama:
  context_length: The window, in tokens, for a prompt and its reply together. Otherwise the server chooses, often 4,096.
apps:
  version: Replies are cached under this text, with their latency, unless the app keeps a session. Change it whenever the app changes.
  concurrency: The calls under way at once. For a function it is 1, and a plain function runs in threads, never the main one.
  timeout: The seconds for each attempt. A plain function that overruns cannot be stopped.
  max_retries: How often a call is tried again after a time-out, an exception, a lost connection, or HTTP 408, 429 or 5xx.
  retry_wait: The seconds before the first retry. The wait doubles each time.
python:
  function: The function, as `module:function` or `file.py:function`.
  columns: The columns that it gets as `fields`. Otherwise it gets all that do not give away what is expected.
  returns: Its further keys that a rubric or a template names.
  steps_key: The key under which it returns its calls of tools.
  sends_to: The URLs that it sends text to, or `[]` for none. `local_only` needs it.
http:
  url: The address to post to.
  headers: Headers, in which a secret is written as `{{ env.NAME }}`.
  body: The JSON to send, with [slots](apps.md#a-url) such as `{{ question }}`.
  answer_path: Where the answer is in the reply. `null` takes a reply of plain text.
  context_path: Where the retrieved passages are.
  extra_paths: Further values to keep, each under a name.
  steps_path: Where the calls of tools are.
  stream_path: Where the text is in each event of [a stream](apps.md#a-stream).
  stream_end: What marks the stream's last event.
  cookies: Sends the app's cookies back in later turns.
  session_path: Where the id of [a session](apps.md#a-session) is in the reply.
  max_reply_mb: A larger reply, counted after decompression, is a failed answer.
