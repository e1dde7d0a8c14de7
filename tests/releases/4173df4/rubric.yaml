description: Sums for pupils.
criteria:
  - {name: right, description: The result is right., must_pass: true}
  - {name: clear, description: It is easy to follow., scale: 1-5, weight: 2}
