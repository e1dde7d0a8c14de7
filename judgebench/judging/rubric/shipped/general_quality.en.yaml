context: []
criteria:
  - name: accuracy
    description: The statements and any reasoning are correct.
    scale: 1-5
    weight: 2
  - name: relevance
    description: It does what was asked, all of it, without padding.
    scale: 1-5
  - name: clarity
    description: It is well ordered and easy to follow.
    scale: 1-5
  - name: language
    description: It is in the language of the question, unless another was asked for, and reads naturally.
