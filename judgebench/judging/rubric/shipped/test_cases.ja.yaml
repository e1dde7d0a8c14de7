description: 回答は、資料 spec の仕様に対して書かれたテストケースです。
context: [spec]
criteria:
  - name: 網羅性
    description: 仕様にあるすべての条件と結果が、少なくとも1つのテストケースで確認されている。
    must_pass: true
  - name: 境界値
    description: 仕様にあるすべての境界について、境界の値とそのすぐ外側の値の両方を試している。
  - name: 具体性
    description: 各ケースに実際の入力値を含む手順があり、期待結果が確認可能で仕様と一致している。
