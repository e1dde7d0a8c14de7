app_not_cached: "{model} has no .version, so it is asked afresh in every run, and a rerun into this folder replaces its answers."
app_without_history: "{model} takes no history, so it was asked each later turn alone."
app_retried: "{count} answer(s) of {model} came only after a failed attempt. The latency is that of the last attempt."
extras_empty: "{model} returned no {name} with {count} of its {total} answers."
