columns_unseen: '次の列は評価者に渡りません: {names}。渡すには、ルーブリックの `context` に挙げるか、独自のテンプレート（judge.prompts=FILE）に列名を書くか、columns.reference=NAME のように対応付けてください。'
answer_columns_unused: '回答ファイルの次の列は、どのプロンプトにも使われません: {names}。評価者に渡すには、質問のファイルに入れてください。'
assertions_unused: '{path}: promptfoo のアサーション（{names}）は検査には使われません。採点するには、ルーブリックとして書き直してください。'
half_characters: '{path}: 途中で切れた文字（対になっていないサロゲート）を U+FFFD として読み込みます。'
lists_as_turns: '{path}: {count} 行で、セル内のリストを会話の各ターンとして読み込みます: {names}。'
structures_as_text: '{path}: {count} 行で、質問または模範解答がリストかオブジェクトのため、JSON の文字列のまま渡します: {names}。'
answers_structured: '回答 {count} 件はリストかオブジェクトのため、括弧も含めた文字列のまま評価します: {names}。本文を包んでいるだけであれば、本文だけを列に入れてください。'
answers_listed: '回答 {count} 件はリストのため、各ターンへの回答として読み込みます: {names}。'
answers_only_reasoning: '回答 {count} 件には思考過程しかありません。途中で切れたとみられるため、失敗として数えます: {names}。'
answers_reasoning_hidden: '回答 {count} 件の冒頭にある思考過程は、評価者に渡しません: {names}。'
answers_reasoning_kept: '回答 {count} 件に思考過程のタグがありますが、回答の一部かもしれないため、そのまま評価者に渡します: {names}。'
ideal_context_set_aside: '{path}: DeepEval の形式として、`retrieval_context` を文脈に使います。列 `context` は `reference_contexts` として読み込みます。'
read_as_shaberi: '{path}: Shaberi の形式として、ModelAnswer を回答、{other} を模範解答として読み込みます。'
which_is_the_answer: '{path}：ModelAnswer と {other} のどちらが評価する回答か判断できません。columns.answer=ModelAnswer columns.reference={other} か、columns.reference=ModelAnswer を指定してください。'
logs_malformed: "{path}: {count} 件の会話を読めなかったため、失敗した回答として数えます: {names}。"
named_column_nowhere: columns= で指定された列 {names} は、この実行のどのファイルにもありません。
parts_unread: 'ログの次の部分は解釈できません: {names}。評価者には書かれたまま見せ、結果が変わりうるチェックは未判定にします。各行を変換するには layout=FILE.py:FUNCTION を指定してください。'
layout_left_out: 'layout={layout} は次の行を除きました: {names}。'
logs_end_on_a_call: "{path}: 次の会話は、最後のターンに呼び出しはありますが返答がなく、エージェントが止まったようにも見えます: {names}。そのまま判定します。不合格にするには、`regex`（値は \\S、`scope: last_turn`）などのチェックを加えてください。"
