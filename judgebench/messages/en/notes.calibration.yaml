corrected_by_several: "A corrected figure is listed under one judge, but uses all of these: {names}."
uneven_clues: "Left out of a corrected figure, as they are known for a different share of the labelled items than of the rest: {clues}."
verdicts_of: "verdicts of {rater}"
answers_lengths: "the answers' lengths"
