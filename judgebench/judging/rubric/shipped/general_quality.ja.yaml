context: []
criteria:
  - name: 正確さ
    description: 記述と推論が正しい。
    scale: 1-5
    weight: 2
  - name: 関連性
    description: 依頼にもれなく応えており、余計な内容がない。
    scale: 1-5
  - name: 明瞭さ
    description: 順序立てて書かれ、読みやすい。
    scale: 1-5
  - name: 言語
    description: 別の言語を求められていない限り質問と同じ言語で書かれ、表現が自然である。
