criteria:
  - {name: gives_the_fact, check: contains, column: must_say}
  - {name: no_guarantee, check: not_contains, value: guarantee}
  - {name: short, check: max_length, value: 120}
