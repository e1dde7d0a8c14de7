corrected_by_several: "A corrected figure is listed under one judge, but uses all of these: {names}."
uneven_clues: "Left out of a corrected figure, as they are known for a different share of the labelled items than of the rest: {clues}."
verdicts_of: "verdicts of {rater}"
answers_lengths: "the answers' lengths"
cases_labelled_in_part: "The share of cases that {model} passes is not corrected, as {count} of its cases are labelled only in part. Label every turn and criterion of a case."
labels_on_some_tries: People labelled only some of the tries of {model}, such as each case's first. The others may differ, so its corrected figure has no interval and is not the headline.
