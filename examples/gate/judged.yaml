criteria:
  - {name: gives_the_fact, check: contains, column: must_say}
  - name: no_promises
    description: The reply promises nothing that a shop could not be sure of.
