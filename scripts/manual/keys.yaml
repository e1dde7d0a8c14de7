# What each key means, by the job that it serves. Names and defaults come from the code, and reference.py refuses a key that only
# one side has. An entry may describe several keys, with commas between their names.
jobs:
  Gate a release:
    gate.min_case_pass_rate: The gate fails if a smaller share of the cases passes everything.
    gate.critical: The gate fails if a case with this `COLUMN=VALUE` does. A value alone is a category, and `a,b` names several.
    gate.min_score: The gate fails if the mean grade is lower.
    gate.min_pass_k: The gate fails if the chance that k tries of a case all pass is lower.
    gate.k: The k of `gate.min_pass_k`. It is the number of tries unless it is set.
  Compare releases:
    compare.before, compare.after: The two runs, as folders or MLflow run ids.
    compare.margin: The fall that still passes, in points of a score or as a fraction of a rate (0.05 is five points).
    analyze.releases: Successive runs, for [a timeline](explain.md#find-the-release-that-broke-a-case).
    compare.force, analyze.force: Compare runs even if they were judged differently.
  Start any run:
    task: One of `evaluate`, `generate` (answers only), `analyze`, `compare`, `explain`, `audit`, `select`, `train`, `arena` and `ui`.
    model, judge_model: The [presets](models.md) that answer and that judge.
    judge: The judge's [mode](judging.md).
    benchmark: The [benchmark](benchmarks.md) whose questions are asked.
    limit: Takes this many questions, evenly over the categories. A larger limit only adds questions.
    max_turns: Asks only the first turns. A simulated user has 10 unless it is set.
    language: "`en` or `ja`, for the judge's instructions and the output. `auto` follows the questions."
    ui_language: The language of the output alone.
    seed: The seed of everything random.
    max_failure_rate: If a larger share of a model's answers or verdicts fails, the exit code is 3.
  Read your own files:
    questions, references: Your own [files](files.md), in place of the benchmark's.
    question: One question, typed on the command line.
    answers: Answers to judge, as files, `released` or `traces:EXPERIMENT`.
    judgments, votes: Recorded verdicts of judges, and of people.
    columns: Maps our names for columns to yours, as in `columns.question=Ask`.
    encoding, judge.encoding: The encoding of CSV files and of a rubric. The first sets both.
    sheets, split, trace_filter: Choose among a workbook's sheets, a dataset's splits, and MLflow's traces.
    layout: A [function](files.md#other-tools-files) that converts each row.
  Rank models:
    models: Several presets that answer in one run, in place of `model`.
    baseline: The opponent in pairs. `released` is the benchmark's stored answers, and `baseline.name=gpt-4` picks another of them.
    judge.against: The one model that each of the others meets. Otherwise every pair meets.
    judge.orders: "`one` asks each pair in one order. That halves the cost, and leaves position bias unmeasured."
    judge.pairs: "`voted` keeps only the comparisons that are in `votes`."
    judge.max_pairs: Judges a sample of this many comparisons.
    detect: A difference that you care about. The run says how many questions would show it.
    early_stop, early_stop.goal: "[Stop asking](sweeps.md#stopping-early) once the `best` model, or the whole `order`, is known."
    early_stop.margin: Also stops at differences that are shown to be smaller than this.
  Generate answers:
    generation: The preset `mt_bench` (a temperature for each category), `greedy`, `sample` (0.7) or `beam`.
    generation.max_new_tokens: The longest answer.
    generation.samples: The tries of each question. A question at temperature 0 gets one.
    generation.temperature: The temperature of every question. Otherwise a question's `required_temperature` column is used.
    generation.category_temperatures, generation.default_temperature: The temperatures of the remaining questions.
    generation.top_p: The share of probability that sampling keeps.
    generation.repetition_penalty, generation.num_beams, generation.no_repeat_ngram_size: These work as in transformers, and need a model in this process.
    generation.seed: A seed for the answers alone.
    user_model: A preset that [plays the user](agents.md#a-simulated-user).
    user.max_new_tokens, user.temperature: How that user writes.
  Instruct the judge:
    judge.rubric: A [rubric's](rubrics.md) file, or the name of a shipped one.
    judge.scale: The range of a grade, within 0 to 100, such as `1-5`. Setting it selects our prompt.
    judge.prompts: "`benchmark`, `builtin` or a [file of your own](judging.md#prompts)."
    judge.references: Whether the judge sees references. `always` requires them, and `never` hides them.
    judge.verdict: "`logprobs` reads the verdict from [token probabilities](judging.md#verdicts)."
    judge.verdict_pattern: A fine-tuned judge's format, as text around `{verdict}` or a regular expression with one group.
    judge.explain_in: The language of the judge's reasons.
    judge.max_new_tokens, judge.temperature: How the judge writes.
    judge.mode, judge.options: A [mode's class](extending.md#a-judge-mode), and its own options.
  Check a judge against people:
    label_sheet.items, label_sheet.unsure: Write a [blind sheet](labels.md) of this many random items, or of those that the judge was unsure of.
    label_sheet.format: "`xlsx` or `csv`."
    votes_are_random: Says that the labels are a random sample, so that they can [correct the judge](../methods/calibration.md).
    wanted_width: The width of interval for which labels are planned. It is 0.5 for a score and 0.1 for a rate unless it is set.
    raters: A glob that keeps some of the people, such as `expert_*`.
    model_raters, human_raters: Names or globs of the raters that are models, and of those that are people.
  Audit a judge:
    audit.probes: The [probes](audit.md#probes) to run.
    audit.items: The most items for each probe.
    audit.answers_from: "`model` takes two samples of `model` in place of the released answers."
    audit.own_models: The judge's own models, if their names differ from its name.
    audit.rewriter: The preset that rewrites answers for a probe, or `judge`.
    audit.repeats: How often the stability probe sends each request.
    audit.math_pairs, audit.factual_pairs: Your own pairs, with `question`, `good`, `bad` and, for maths, `reference`.
    audit.pairs_language: The language of the shipped pairs.
    judge.rename_assistants: Calls the first answer B, to tell a liking for a name from a liking for a position.
  Choose a judge:
    select.judges, select.prompts, select.rubrics: The presets, prompts and wordings of a rubric to [choose among](audit.md#choosing-a-judge).
    select.remedies: Any of `few_shot`, `solve_first` and `factcheck`, each tried alone.
    select.examples: Also tries this many of your labelled cases as examples.
    select.rewrite, select.rounds: A preset that rewords the prompt, and how often it does.
    select.tolerance: The agreement that you would give up for a cheaper judge.
    select.costs: Dollars for 1,000 items, as `[NAME=0.2,OTHER=20]`, in place of what the calls cost.
    select.cascade: The candidates to try as a cascade.
    judge.few_shot: Shows the judge three model-written examples first.
    judge.examples: Shows it up to 20 of yours, as JSON lines with `question`, `answers` and one of `winner`, `score`, `passed` and `marks`.
    judge.solve_first: Has the judge answer the question itself first.
    judge.factcheck: Checks each answer's facts before a comparison.
    judge.repeats: Pools this many verdicts on each case. It helps only if the judge samples.
    judge.jury, judge.jury_weights: The presets of [a jury](judging.md#a-jury), and their weights.
    judge.cascade: The presets of [a cascade](judging.md#a-cascade), from the cheapest.
    judge.cascade_threshold: The confidence under which a case is escalated. It is 0.5 unless it is set.
  Explain failures:
    explain.kinds: A rubric of your own kinds to count.
    explain.below: A grade under this is a failure.
    explain.sample: How many reasons the judge reads before it proposes kinds.
    explain.cases: How many cases of each kind, for each criterion that it broke, go into `failures.jsonl`.
  Train:
    train.base: The encoder, chat model or reward model to start from.
    train.teacher: The rater to learn from. It is the only judge, or else `human`, unless it is set.
    train.foreign: Votes from elsewhere, with their answers, to test on too.
    train.held_out: The share of the questions that is set aside.
    train.epochs, train.batch_size, train.max_tokens: The passes over the votes, the size of a batch, and the length at which a conversation is cut.
    train.learning_rate: It is 2e-5, or 2e-4 with LoRA, unless it is set.
    train.lora: The rank of a LoRA adapter. Otherwise every weight is trained.
    train.device: "`cpu` keeps off the GPU."
    preferences.margin: The least lead of a chosen answer, in the verdicts' own unit.
    preferences.format: "`messages` or `text`."
    sft.floor: The least grade, reward or share of criteria that `export=sft` takes.
  Limit cost and keep results:
    dry_run: Prints the price of what is not cached, and calls nothing.
    budget_usd, sweep_budget_usd: The most that a job, or a whole sweep, may [spend](cost.md#a-budget). The second does not go with a launcher.
    local_only: Refuses to send text to any other machine.
    overlap: "`false` runs one stage after the other."
    export: Further [outputs](running.md#exports).
    verbose: Prints every table in full.
    output_dir: The run's folder. It is a new one under `./outputs` unless it is set.
    cache_dir, data_dir: Where replies and benchmarks are kept. `$JUDGEBENCH_DATA` also sets the second.
    tracking_uri, experiment_name, ui.port: The MLflow store, its experiment, and the port of `task=ui`. `$MLFLOW_TRACKING_URI` also sets the first.
    paper_tables, next_command: A preset sets these to show the paper's tables, and to suggest a command.
  Serve the arena:
    arena.models, arena.run: The presets that battle, or the finished run that [people label](labels.md).
    arena.store: The file of votes and labels.
    arena.overlap: The share of items that a second person labels too.
    arena.host, arena.port, arena.allowed_hosts: Where the site listens, and its other names.
    arena.token_env: The variable that holds the access token.
    arena.max_prompt_chars, arena.prompts_per_minute, arena.requests_per_minute: The limits on each visitor.
    arena.patience: The seconds for which a model may send nothing.
  Use many machines:
    ray.replicas: A number of [replicas](cluster.md), or `auto`.
    ray.gpus_per_replica: The GPUs of each. A fraction shares one.
    ray.address: An existing cluster. Otherwise one is started here, whatever `RAY_ADDRESS` says.
    ray.chunk_size: The most requests that a replica takes at once.
    ray.start_timeout: The seconds to wait for the first replica.
back ends:
  Every model:
    backend: "`hf`, `openai`, `ollama`, `reward`, `python`, `http`, or [a class of your own](extending.md#a-back-end)."
    label: The model's name in results.
    system_prompt, system_prompt_file: Its system prompt, as a text or a file.
    chat_template: "For a model in this process: `vicuna`, `rinna`, `llm-jp`, `elyza`, `llama2`, `chatml`, Jinja text or a file."
    stop: Strings that end a reply.
    reasoning_tokens: Is added to every token limit, for a model that thinks first.
    price: Its [prices](cost.md#prices), as `price.input`, `price.output` and `price.date`.
  A model in this process:
    path, revision: A hub id, a folder or a [pattern of checkpoints](sweeps.md#checkpoints), and a commit on the hub.
    template_options: Variables for the chat template, such as `enable_thinking`.
    tokenizer: "`sentencepiece` reads the SentencePiece model directly, since a converted tokenizer can lose rare characters."
    dtype: "`auto` is bfloat16 where the hardware has it, and otherwise float16 on a GPU and float32 on a CPU."
    device, device_map, trust_remote_code: These work as in transformers.
    batch_size, batch_tokens: The most rows and tokens in a batch. They follow the hardware unless they are set.
    context_length: The most tokens in a prompt and its reply, where that is not the model's own.
    fast_loop, cpu_kernels: "`false` falls back on transformers' `generate`, and on torch's usual CPU kernels."
    engine, vllm_args, serve_timeout: The [engine](models.md#engines), further options for vLLM, and the seconds that it has to start.
  A reward model:
    cut: Cuts a conversation that is too long. Otherwise that is a counted failure.
    output: For a head with several outputs, the label whose log-odds are the reward.
  A model behind an API:
    name, base_url: The model and its server, which is `OPENAI_BASE_URL` or else OpenAI unless it is set.
    api_key_env: The variable that holds the key. `OPENAI_API_KEY` goes to another `base_url` only if it is named here.
    api_version: Azure's version, for an address that does not end in `/openai/v1`.
    batch, batch_api: Whether to use [the Batch API](cost.md#batches-at-half-price), and whether the provider has one.
    concurrency: The calls under way at once.
    timeout, max_retries, retry_wait: The seconds for an attempt, the number of retries, and the first wait, which then doubles.
    max_tokens_key: "`max_tokens` or `max_completion_tokens`."
    omit: Any of `temperature`, `top_p`, `seed` and `stop` that the server refuses.
    logprobs, top_logprobs: Whether the server gives log-probabilities, and how many to ask for.
    structured_output: Sends a JSON schema as `response_format`.
    extra_body: Further parameters, such as `reasoning_effort`.
    neutral_sampling: Values that turn off a checkpoint's own sampling defaults.
    serve, serve_timeout: The command of [a server to start](models.md#a-server-that-the-run-starts), and the seconds that it has.
    max_reply_mb: A larger reply is a failed call.
  Ollama:
    context_length: The window for a prompt and its reply. Otherwise the server chooses, often 4,096 tokens.
  Your app:
    version: Replies are cached under this text. Change it whenever the app changes.
    concurrency: The calls under way at once. For a function it is 1.
    timeout, max_retries, retry_wait: These work as for an API. A plain function that overruns cannot be stopped.
  Your app as a function:
    function: "`module:function` or `file.py:function`."
    columns: The columns that it gets as `fields`.
    returns: The further keys that it returns, if a rubric or a template names them.
    steps_key: The key that holds its calls of tools.
    sends_to: The URLs that it sends text to, for `local_only`.
  Your app behind a URL:
    url, headers, body: The [request](apps.md#a-url).
    answer_path, context_path, steps_path, extra_paths: Where the reply holds the answer, the passages, the calls and further named values.
    stream_path, stream_end: How to read [a stream](apps.md#a-stream).
    session_path, cookies: How to keep [a session](apps.md#a-session).
    max_reply_mb: A larger reply is a failed answer.
