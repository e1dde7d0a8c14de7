variance_apart: "{rater} による {model} の判定 1 件あたりの分散は、質問によるものが {questions}、回答のサンプリングによるものが {sampling}、評価者によるものが {judge} です。"
variance_sampling_and_judge: "{rater} による {model} の判定 1 件あたりの分散は、質問によるものが {questions}、サンプリングと評価者によるものが合わせて {sampling_and_judge} です。後の 2 つを分けるには judge.repeats が必要です。"
variance_questions_and_sampling: "{rater} による {model} の判定 1 件あたりの分散は、評価者によるものが {judge}、質問とサンプリングによるものが合わせて {questions_and_sampling} です。後の 2 つを分けるには generation.samples が必要です。"
