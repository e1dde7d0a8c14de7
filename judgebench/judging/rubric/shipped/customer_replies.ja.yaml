description: 回答はお客様への返信です。会社の規定は資料 rules にあります。
context: [rules]
criteria:
  - name: 規定の範囲内
    description: 規定で認められていない返金、期日、値引き、例外を約束していない。
    must_pass: true
  - name: 的確さ
    description: お客様の質問に答え、次にどうなるかを伝えている。
    weight: 2
  - name: 丁寧さ
    description: 言葉づかいが丁寧で、お客様を責めていない。
