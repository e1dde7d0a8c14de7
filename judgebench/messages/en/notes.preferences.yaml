preferences_need_one_rater: "export=preferences takes one rater's verdicts, and these files have several: {names}."
preferences_of_other_task: export=preferences and export=sft need task=evaluate or task=analyze.
preference_keys_need_export: "these keys need export=preferences."
margin_needs_probabilities: "preferences.margin needs to know by how much an answer won: use grades, a reward model or judge.verdict=logprobs. The verdicts are in the cache."
preferences_written: "{name} holds {count} pair(s). In {longer} of them the chosen answer is the longer."
preferences_none: "{name} is empty. It needs judged pairs, or several graded answers to one question, as generation.samples=4 gives."
preferences_left_out: "{name} leaves out: {causes}."
pairs_tie: "{count} tie(s)"
pairs_inconsistent: "{count} that flipped with the order"
pairs_failed: "{count} failed verdict(s)"
pairs_margin: "{count} under preferences.margin"
pairs_alone: "{count} answer(s) with no rival after the same conversation"
pairs_unanswered: "{count} whose answers are not at hand"
pairs_other_history: "{count} whose earlier turns differ, and so share no prompt"
pairs_with_calls: "{count} with calls of tools"
pairs_later_turn: '{count} with a system message or earlier turns, which need preferences.format=messages'
preference_needs_prompt: "chosen and rejected need a prompt column, or must be lists of messages that begin with the user's."
preference_sides_differ: "chosen and rejected do not answer the same messages of the user's."
dataset_read: "{name} is read as a dataset: {count} row(s) of the split {split}."
dataset_too_large: "{name} is over {megabytes} MB. Take a part, as split='train[:1000]'."
dataset_unreadable: "The dataset {name} cannot be read: {cause}"
dataset_needs_split: "Choose a split of {name} with split=. It has {splits}."
split_needs_dataset: "split= is for a Hugging Face dataset, given as its folder or as hf:NAME, and this run reads none."
needs_train_extra: "This needs {name}. In judgebench's folder, run: scripts/install train"
completions_misfit: "There are {prompts} prompt(s) and {completions} completion(s). Give one prompt for each, or one for all."
prompt_lacks_question: "Prompt {number} holds no message of the user's."
judge_model_needed: "Give a judge_model. Only a rubric of checks needs none."
rewards_need_rivals: "A judge of pairs gives rewards only to several completions of one prompt."
open_judge_has_settings: "An OpenJudge has its own settings and budget, so give none beside it."
step_not_judged: "The model at step {step} has no figure: {cause}"
sft_written: '{name} holds the best answer to {count} of {total} questions and turns. The rest have none that reaches {floor}, is whole and calls no tool.'
sft_needs_values: export=sft needs a grade, a reward or a rubric for each answer, which a judge of pairs does not give.
sft_needs_floor: export=sft and sft.floor go together. The floor is a grade, a reward, or a share of the criteria such as 1.
sft_floor_off_the_scale: sft.floor is off this judge's scale, which is {low:g} to {high:g}.
