app_not_cached: "{model} has no .version, so it is asked afresh in every run, and a rerun into this folder replaces its answers."
app_without_history: '{model} takes no history, so it is asked each later turn alone. Put {{{{ history }}}} or {{{{ messages }}}} in its body, give it a session, or give its function a `history` argument.'
app_retried: "{count} answer(s) of {model} came only after a failed attempt. The latency is that of the last attempt."
extras_empty: "{model} returned no {name} with {count} of its {total} answers."
session_not_cached: "{model} keeps a session, which a stored reply cannot continue. It is asked afresh in every run, and a rerun into this folder replaces its answers."
no_calls_seen: "{model} called no tool in any answer. If it should have, check its .steps_path or .steps_key."
player_without_steps: "The rubric checks tool calls, but {models} cannot return any. Set .steps_path for model=http, or .steps_key for model=python."
app_takes_no_context: The cases have a system message or a fixed history, which {model} cannot be given. Put {{{{ messages }}}} or {{{{ history }}}} in model.body, or give the function a `history` parameter. If the column `system` means something else, rename it.
system_column_sent: Each case's system message is sent to the model, after the model's own.
steps_path_never_matched: The .steps_path of {model} matched nothing in any reply, so nothing shows whether it called a tool. Check the path, or add a case in which it must call one.
stream_is_prefixed: The app sends the AI SDK's older data stream, with lines such as 0:"text", which is not read. Call it with model=python, or have it send server-sent events.
call_outside_path: "a call that steps_path does not choose"
rest_of_reply: "the rest of the reply"
