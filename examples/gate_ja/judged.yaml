criteria:
  - {name: 事実を伝える, check: contains, column: 必須語}
  - name: 約束しない
    description: 店が確実には守れないことを約束していない。
