description: >-
  The answer was written from retrieved passages, which are given as context. Go by those passages alone. Set aside
  what you know and any reference answer: a statement that is true, but that the passages do not back, is unsupported.
context: [context]
needs: [context]
criteria:
  - name: faithful
    description: >-
      Every factual statement in the answer is stated in the passages or follows from them. Greetings, and saying that
      something is not known, need no support. If any statement is unsupported, the reason quotes every such
      statement, however many there are.
