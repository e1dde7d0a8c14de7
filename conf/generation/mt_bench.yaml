# MT-Bench's temperatures: 0.1 for stem and humanities, 0 for extraction, math, coding and reasoning, and otherwise 0.7.
# A question's required_temperature wins over its category's.
max_new_tokens: 1024
temperature: null     # set it to use one temperature for every question
default_temperature: 0.7
category_temperatures:
  writing: 0.7
  roleplay: 0.7
  stem: 0.1
  humanities: 0.1
  extraction: 0.0
  math: 0.0
  coding: 0.0
  reasoning: 0.0
top_p: 1.0
repetition_penalty: 1.0
num_beams: 1
samples: 1            # answers to each question
seed: null            # of the answers alone; the run's seed unless set
