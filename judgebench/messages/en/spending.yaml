nothing_leaves: No text will leave this machine.
nothing_leaves_dry: No text would leave this machine.
text_sent: Text will be sent to {hosts}.
text_sent_dry: Text would be sent to {hosts}.
recipient: '{host}, for {senders}'
and: ' and '
unpriced: '{model} has no known price. Set {keys}, in dollars for a million tokens.'
price_keys: '{key}.price.input and {key}.price.output'
price_keys_in_preset: price.input and price.output in its preset
calls: "{calls:# call|# calls} made, {cached_calls} cached. "
tokens: '{prompt_tokens:,} tokens in, {completion_tokens:,} out, {cost}{guessed}. '
cost: cost {amount}
cost_unknown: cost unknown (no price for {models})
guessed: ", estimated for {estimated_calls:# call|# calls}"
unknown: unknown
tiny: under $0.0001
plan: "Estimates, without cached or repeated calls"
columns: "model|calls|reused|tokens in|tokens out|typical cost|max in|max out|max cost"
total: "{calls:# call|# calls} to make: typically {typical}, at most {most}."
total_unknown: "{calls:# call|# calls} to make, at an unknown cost."
budget_covers: ' {key}={budget:g} covers it.'
budget_may_stop: ' {key}={budget:g} may stop it.'
budget_stops: ' {key}={budget:g} is likely to stop it.'
price: '{model} costs ${input:g} in and ${output:g} out for a million tokens{dated}.'
dated: ', as of {date}'
batched: '{model} goes through batches, at half its standard price. Each may take 24 hours.'
needs_key: '{model} will need its API key, which is not set.'
assumptions: "The typical cost assumes replies of {reply} tokens, {reasoning} more from a model that reasons, and one token for 4 ASCII characters or 1 other character. The highest cost assumes that every reply and its reasoning reach their limit, and one token for every byte. Calls that depend on what a reply says may differ."
dry_run: 'Dry run: nothing was called or saved.'
sweep_total: "The whole sweep, {jobs:# job|# jobs}: {total}"
