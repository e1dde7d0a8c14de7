arena: Arena
language_name: English
battle: Battle
label: Label
leaderboard: Leaderboard
token: Access token
start: Start

battle_intro: Ask anything. Two unnamed models answer; go on for as many turns as you like, then vote to see who they are. Your conversation is saved.
prompt: Your message
send: Send
new_battle: New battle
limits: "Up to {chars:,} characters, and {prompts} messages a minute."
side_a: Model A
side_b: Model B
choice_a: A is better
choice_b: B is better
choice_tie: Tie
choice_both_bad: Both are bad
truncated: Cut off at the length limit.
model_failed: This model failed to answer.
no_vote: "This turn did not finish, so it takes no vote. Your message is kept below: try again, or start a new battle."
voted: "Your vote: {vote}. A was {a}, and B was {b}."
flagged: A model named itself, so this battle is left out of the ratings.

label_intro: "The items come in random order, without the models' names or the judge's verdict. Stop whenever you like, but skip only if you must: skipping hard items spoils the sample. A second person also labels {overlap} of them."
your_name: Your name
progress: "{labelled} of {total:# item|# items} labelled; {own} by you ({rater})"
reference: Reference answer
ask_pairwise: "Which of the two framed answers is better?"
ask_single: "Grade the framed answer from {low} (worst) to {high} (best)."
ask_factcheck: "Pass the framed answer if every statement in it is true."
ask_rubric: "Mark what is framed. If a criterion names a fault, having that fault fails."
choice_pass: "○ Pass: no problem"
choice_fail: "× Fail: a problem"
submit: Save
skip: Skip
undo: Undo
all_done: Nothing is left for you to label. Thank you.

behind: Counting the latest votes…
battle_ratings: Battles
battle_counts: "Votes counted: {votes:,}. Left out because a model named itself: {flagged:,}. “Both are bad” counts as a tie."
judge_and_people: "The labelled run: {measure}"
label_counts: "Judge: {judge}. Labels: {labels:,}. Skipped items with no label: {skipped:,}."
model: Model
rating: Rating
win_rate: Win rate
score: Score
pass_rate: Pass rate
judge_alone: Judge alone
people_alone: People alone
corrected: Corrected by people's labels
agreement: Agreement
kappa: Kappa
judge_with_people: The judge with people
among_people: People with each other
ties_included: with ties
ties_excluded: without ties
chance: "by chance {value}"
no_interval: no interval
failed: "{count:# error|# errors}"
intervals: Brackets hold 95% intervals. * marks a rough one, from under 30 questions. A figure with no interval ranks nothing.

error_token: Enter the access token that the site's owner gave you.
error_too_fast: Too many requests. Wait a minute, then try again.
error_too_long: That message is too long.
error_battle_over: This battle is over. Start a new one.
error_bad_name: Give a name of up to 40 characters, other than “human”.
error_not_handed_out: This item is no longer yours. Reload the page.
error_other: The request did not go through. Try again.
serving: "Votes go to {store}; Ctrl-C stops the site. It is at"
formatted: "Render Markdown and maths"
empty_answer: "(The model's answer is empty.)"
waiting: "Still waiting for this model ({seconds} s)."
model_silent: "This model stopped responding."
budget_spent: "The site's budget is spent, so no model can answer. Please tell its owner."
retry: "Try again"
too_long: "This message has {count} characters, and the limit is {most}. Shorten it to send it."
to_grade: "The answer to judge"
to_compare: "{name}: the answer to compare"
earlier_answer: "Earlier answer, turn {turn} {name}"
description: "What is being judged"
more_above: "↑ More to read above"
reference_below: "↓ Reference answer"
ends: "{low} is the worst, {high} the best"
arrows: "↑ and ↓ move between criteria."
go_on_typing: "Press Enter for {typed}, or type the next digit."
saving: "Saving…"
saved: "Saved for the last item: {values}"
skipped: "The last item was skipped."
undone: "Taken back. This item has no label until you save one."
not_kept: "Not saved: you had already given the last item {values}, which stands. Undo lets you change it."
not_confirmed: "No reply, so it may not have been saved. Enter it again."
ordered_by: "Order: {column}."
error_wrong_token: "That access token is wrong."
error_battle_busy: "The models are still on your last message. Try again in a moment."
thinking: "Thinking…"
vote_on_earlier: "You can still vote on the turns before it."
change_rater: "Not you?"
error_battle_changed: "This battle went another way in another tab. Vote there, or start a new battle."
checklist: "checklist"
ends_and_pass_mark: "{low} is the worst, {high} the best; {pass_at} or more passes"
fold: "Hide the panel"
unfold: "Show the panel"
whole_conversation: "The conversation to judge"
turn_answer: "Answer, turn {turn} {name}"
tool_call: "Tool call"
tool_result: "Tool result"
tool_error: "Tool error"
no_tool_result: "No result was recorded."
no_tool_calls: "No tool was called."
user_after: "The user then said"
unread: "Part of the record, as written"
