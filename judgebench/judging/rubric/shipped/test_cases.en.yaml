description: The answer is a set of test cases, written for the specification given as spec.
context: [spec]
criteria:
  - name: coverage
    description: Every condition and outcome in the specification is exercised by at least one test case.
    must_pass: true
  - name: boundaries
    description: For every limit in the specification, the value at the limit and the nearest value beyond it are both tried.
  - name: concrete
    description: Each case gives steps with actual input values, and an expected result that can be checked and agrees with the specification.
