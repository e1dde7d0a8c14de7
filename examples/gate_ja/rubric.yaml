criteria:
  - {name: 事実を伝える, check: contains, column: 必須語}
  - {name: 断言しない, check: not_contains, value: 必ず}
  - {name: 簡潔, check: max_length, value: 60}
