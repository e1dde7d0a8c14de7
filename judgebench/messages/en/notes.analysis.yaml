could_correct: "If people's labels are a random sample of what was judged, votes_are_random=true corrects the judge's figures with them."
too_few_labels: "A corrected figure needs {fewest} labelled questions for an interval: {models}."
labels_unmatched: "{lost} of people's {labels} labels are not compared with {judge} ({mode}), which did not judge {models}.{spare}"
labels_spare: " It judged {models}, whom people did not."
labels_share_no_id: "People's labels and {judge} ({mode}) share no question id, so there is no agreement."
never_met: "No ratings by {rater}, as these groups of models never met: {groups}."
tie_added: "By {rater}, some model never loses or never wins. Each pair got one tie to keep ratings finite."
uneven: "Not every model was judged on every turn, and a difference uses only shared ones: {model} and {opponent} share {questions} questions."
renumbered: "Some questions have other ids in the later run, so they are paired by their wording."
ids_trusted: "The runs do not record their questions' wording, so equal ids are trusted to be one question."
rubric_not_found: "The run's rubric was not found from this folder, so people see only its criteria's names."
battle_failed: "{model} failed in a battle: {cause}"
markers_kept: "{count} answer(s) hold a reasoning marker that may be only a mention, and are taken whole: {answers}."
many_judges: "With more than {most} judges, two judges get only their overall agreement, kappa and alpha. Analyse fewer at once for breakdowns and rank correlations."
labelled_questions: "{model} has {count}"
scales_differ: "{one} and {other} grade on different scales, so their grades are not compared."
rubric_changed: "The rubric's file has changed since the run. People see only the descriptions that the judge saw too."
battle_silent: "{model} wrote nothing for {seconds:g} s, so its call was cancelled. For a slow model, raise arena.patience."
explain_needs_verdicts: 'task=explain needs a judge''s verdicts: give judgments=RUN.'
rewards_need_below: Rewards have no scale, so say which are failures with explain.below.
below_needs_grades: explain.below would not be used, as these verdicts are not grades.
kinds_need_reasons: explain.kinds would not be used, as no failure here has a judge's reason. Failed checks are grouped by what they found.
explains_one_judge: The verdicts are by several judges, and those of {rater} ({mode}) are explained.
checks_not_copied: 'kinds.yaml lacks these checks: {names}. It copies checks from the run''s rubric file, if that can be found, and never one that runs code or reads an outcome column.'
no_kinds_proposed: 'The judge proposed no list of kinds: {cause}. Try a stronger judge_model, or give explain.kinds=FILE.'
kinds_unassigned: '{count} of {total} failures got no kind, which is over max_failure_rate. Try judge.verdict=logprobs, or a stronger judge_model.'
name_of_explanation: failures of {models}
proposing_kinds: proposing kinds
assigning_kinds: assigning kinds
planting: rewriting answers
rubric_untested: "Nothing shows yet that the judge can fail an answer under this rubric. To test each criterion, run the same command with task=audit in place of gate.* keys."
rubric_has_only_checks: This rubric has only checks, which need no judge, so there is nothing to audit.
probes_need_pairs: 'audit.probes would not be used: a rubric is audited by planting a violation of each criterion. For the other probes, use judge=pairwise.'
