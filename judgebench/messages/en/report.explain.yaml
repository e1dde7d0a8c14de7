kind: "kind"
kind_share: share
kind_other: Other
kind_reason: The judge's reason
kind_check: Fails the check {criterion}
kind_call_missing: Does not call {subject}
kind_call_unexpected: Makes an unexpected call of {subject}
kind_call_out_of_order: Calls {subject} out of order
kind_call_differs: Gives {subject} a wrong {argument}
kind_forbidden_tools: Calls the forbidden {subject}
kind_contains: Does not say “{subject}”
kind_not_contains: Says “{subject}”
kind_answer_is_empty: Gives an empty answer
explain_commonest: 'The commonest failure of {model} is “{kind}”: {count} of {total}, or {figure}.'
explain_no_kind: '{model} has no failure that could be given a kind. Failures found: {count}.'
explain_differs: '“{kind}” is commoner with {model} than with {opponent}: it occurs in {rate} of the tries, against {other_rate} (p {p}, allowing for all the kinds).'
explain_no_difference: No kind is shown to be commoner with one model than with another.
explain_unjudged: 'Tries that were not judged in full, and so may hide further failures: {count}.'
explain_unassigned: 'Failures that got no kind, as a call failed or its reply could not be read: {count}.'
explain_model_labelled: The kinds of the judge's reasons are model-labelled. Read some cases of each before you rely on them.
kinds: "Failures by kind"
