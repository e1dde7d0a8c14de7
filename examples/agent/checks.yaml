criteria:
  - {name: right_calls, check: tool_calls, column: expected_calls}
  - {name: few_calls, check: max_tool_calls, value: 3}
