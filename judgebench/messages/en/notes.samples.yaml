samples_pooled: "Several runs hold different answers by the same model and settings. They are pooled as samples: {names}."
repeats_pooled: "The same answers were judged under several seeds. The verdicts are pooled as repeats: {names}."
greedy_once: "{count} question(s) are asked at temperature 0, so they get one sample: {ids}."
first_sample_audited: "The audit uses only the first sample of each answer."
