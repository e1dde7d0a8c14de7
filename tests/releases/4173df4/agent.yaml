criteria:
  - {name: right, scope: conversation, description: The result is right.}
  - {name: clear, description: It is easy to follow., scale: 1-5, scope: conversation}
  - {check: is_true, column: solved}
  - {check: forbidden_tools, value: [erase]}
