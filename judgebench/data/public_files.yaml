# Each file that judgebench can download, by its path in the data folder.
# A file with no hash is not checked: an extract of it may stand in its place.
mt_bench/question.jsonl:
  url: https://raw.githubusercontent.com/lm-sys/FastChat/0e6d3e4beaab66f4d3f93db72541a4abab8af28d/fastchat/llm_judge/data/mt_bench/question.jsonl
  sha256: 119565adbab82227089cefdb44c8d7e2cf04dc0a0ec233634c82e7d4e2a944f7
  license: Apache-2.0
  credit: LMSYS (Zheng et al. 2023)
mt_bench/reference_answer/gpt-4.jsonl:
  url: https://raw.githubusercontent.com/lm-sys/FastChat/0e6d3e4beaab66f4d3f93db72541a4abab8af28d/fastchat/llm_judge/data/mt_bench/reference_answer/gpt-4.jsonl
  sha256: f957a5bc977badb66885ec970e6cd08527845780313f0995764260e5777b9b3f
  license: Apache-2.0
  credit: LMSYS (Zheng et al. 2023)
mt_bench/judge_prompts.jsonl:
  url: https://raw.githubusercontent.com/lm-sys/FastChat/0e6d3e4beaab66f4d3f93db72541a4abab8af28d/fastchat/llm_judge/data/judge_prompts.jsonl
  sha256: fd283293406d024f44c174b094ef48031d0687a4682fd3a56b29b138f80281b6
  license: Apache-2.0
  credit: LMSYS (Zheng et al. 2023)
mt_bench/model_answer/gpt-4.jsonl:
  url: https://raw.githubusercontent.com/geronimi73/FastChat/bafc296fe972c698c761c67dd3c8ff2569ea3f93/fastchat/llm_judge/data/mt_bench/model_answer/gpt-4.jsonl
  sha256: f65cdce00aa8567e9add118cabd34c2866291ed8f5c1d568f8da9a81d231d3e7
  license: CC-BY-4.0
  credit: LMSYS (Zheng et al. 2023)
mt_bench/model_answer/alpaca-13b.jsonl:
  url: https://raw.githubusercontent.com/geronimi73/FastChat/f4406e81e93fa8e9ec13d86895ec61e0f0d160ab/fastchat/llm_judge/data/mt_bench/model_answer/alpaca-13b.jsonl
  sha256: 80f4a8bf4665839d33fa0ea7f4b58824abf88d5a0edc9e7cc68a362fca88ef98
  license: CC-BY-4.0
  credit: LMSYS (Zheng et al. 2023)
mt_bench/model_answer/gpt-3.5-turbo.jsonl:
  url: https://raw.githubusercontent.com/geronimi73/FastChat/ce3c05eb1d2edad17956193f5d347fc8611237e1/fastchat/llm_judge/data/mt_bench/model_answer/gpt-3.5-turbo.jsonl
  sha256: c3c097c21f91e4b44a554d82e5d47516daf7e8240e13b2eca79d211afc1fdfd6
  license: CC-BY-4.0
  credit: LMSYS (Zheng et al. 2023)
mt_bench/model_answer/claude-v1.jsonl:
  url: https://raw.githubusercontent.com/geronimi73/FastChat/945194bb18cbbc2ef3630fc30087114da32085f0/fastchat/llm_judge/data/mt_bench/model_answer/claude-v1.jsonl
  sha256: 884c109de34721859bf7ffa0f7e525dfbc9fb0d99c1ee7c5488bfb2eb8f8c62c
  license: CC-BY-4.0
  credit: LMSYS (Zheng et al. 2023)
mt_bench/model_answer/llama-13b.jsonl:
  url: https://raw.githubusercontent.com/geronimi73/FastChat/945194bb18cbbc2ef3630fc30087114da32085f0/fastchat/llm_judge/data/mt_bench/model_answer/llama-13b.jsonl
  sha256: b96b9f1e0a7e4e669fecfecda1c33908fdc4c095e38346e84352ea254c0b2cbc
  license: CC-BY-4.0
  credit: LMSYS (Zheng et al. 2023)
mt_bench/model_answer/vicuna-13b-v1.2.jsonl:
  url: https://raw.githubusercontent.com/geronimi73/FastChat/945194bb18cbbc2ef3630fc30087114da32085f0/fastchat/llm_judge/data/mt_bench/model_answer/vicuna-13b-v1.2.jsonl
  sha256: bc9c414cc4e80274aa511ad6e622fdef70209b056f5ed9c1a78dd22549fef010
  license: CC-BY-4.0
  credit: LMSYS (Zheng et al. 2023)
mt_bench/votes/human.jsonl:
  url: https://raw.githubusercontent.com/aliabbas-muhammadi/judgelab/afdf0eaa55fdee9617bbc4d1821e5424b18f33ff/data/snapshots/mtbench/human.jsonl
  sha256: 7ae1ff9ad4a01c30936342dd5494493da9a7fe6538265df1f4c04d44e76fa5f3
  license: CC-BY-4.0
  credit: LMSYS (Zheng et al. 2023), lmsys/mt_bench_human_judgments
mt_bench/votes/gpt4_pair.jsonl:
  url: https://raw.githubusercontent.com/aliabbas-muhammadi/judgelab/afdf0eaa55fdee9617bbc4d1821e5424b18f33ff/data/snapshots/mtbench/gpt4_pair.jsonl
  sha256: ef1d3c8d0eb9824cd9ecdd50a4d5690f0c05382148a24801128cb5facb121238
  license: CC-BY-4.0
  credit: LMSYS (Zheng et al. 2023), lmsys/mt_bench_human_judgments
mt_bench/question_corrected.jsonl:
  url: https://raw.githubusercontent.com/InflectionAI/Inflection-Benchmarks/706d0f22e5dd2c8ac670c472bd98fb2f93af19ca/mt_bench_inf.jsonl
  sha256: ca66c6bd52168ff38a3e97ffaaf88c8fbb94cac8613d49efe1ca0e1925ac1755
  license: MIT
  credit: Inflection AI
japanese_mt_bench/question.jsonl:
  url: https://raw.githubusercontent.com/Stability-AI/FastChat/e37eb28ee490480f6f4989274ed47c55f7dfce82/fastchat/llm_judge/data/japanese_mt_bench/question_full.jsonl
  sha256: 8f56c8bd5ff93d2120409bc8f77f0020e673c74548c9637f2aace12a323834e5
  license: Apache-2.0
  credit: Stability AI
japanese_mt_bench/judge_prompts.jsonl:
  url: https://raw.githubusercontent.com/Stability-AI/FastChat/e37eb28ee490480f6f4989274ed47c55f7dfce82/fastchat/llm_judge/data/judge_ja_prompts.jsonl
  sha256: a3ef723f4e282ced514c8919773549675f0c0f87a61e5a5f46c320b048803b40
  license: Apache-2.0
  credit: Stability AI
japanese_mt_bench/reference_answer/gpt-4.jsonl:
  url: https://raw.githubusercontent.com/Stability-AI/FastChat/e37eb28ee490480f6f4989274ed47c55f7dfce82/fastchat/llm_judge/data/japanese_mt_bench/reference_answer/gpt-4.jsonl
  sha256: 0631685c4ebc66390970588b658e4d19047fafb0a00ec1d841616686c07b0d6b
  license: Apache-2.0
  credit: Stability AI
japanese_mt_bench/reference_answer/base-gpt4o-with-human-annotation.jsonl:
  url: https://raw.githubusercontent.com/Stability-AI/FastChat/e37eb28ee490480f6f4989274ed47c55f7dfce82/fastchat/llm_judge/data/japanese_mt_bench/reference_answer/base-gpt4o-with-human-annotation.jsonl
  sha256: 8ea6c0b82073908f94b57f67918de5f11286e1dd7334b366ecf47a2c9b774996
  license: Apache-2.0
  credit: Stability AI
japanese_mt_bench/model_answer/gpt-4.jsonl:
  url: https://raw.githubusercontent.com/Stability-AI/FastChat/e37eb28ee490480f6f4989274ed47c55f7dfce82/fastchat/llm_judge/data/japanese_mt_bench/model_answer/gpt-4.jsonl
  sha256: b7a21905c6d4f06cfe02e117ae100f50b7e167740238dfd482ed0159e1ca46db
  license: Apache-2.0
  credit: Stability AI
japanese_mt_bench/model_answer/gpt-4o.jsonl:
  url: https://raw.githubusercontent.com/Stability-AI/FastChat/e37eb28ee490480f6f4989274ed47c55f7dfce82/fastchat/llm_judge/data/japanese_mt_bench/model_answer/gpt-4o.jsonl
  sha256: 296d1bcd9172f4647fd56ecf195ca63c4561fc30bbc40b0a983e14cdffa2a710
  license: Apache-2.0
  credit: Stability AI
japanese_mt_bench/model_answer/japanese-stablelm-instruct-alpha-7b.jsonl:
  url: https://raw.githubusercontent.com/Stability-AI/FastChat/e37eb28ee490480f6f4989274ed47c55f7dfce82/fastchat/llm_judge/data/japanese_mt_bench/model_answer/japanese-stablelm-instruct-alpha-7b.jsonl
  sha256: 5bd86aff587af980cddcd4321f61e9f907059374ac1d9a31f0d5a7c3dcd4ff3b
  license: Apache-2.0
  credit: Stability AI
japanese_mt_bench/model_judgment/gpt-4_single.jsonl:
  url: https://raw.githubusercontent.com/Stability-AI/FastChat/e37eb28ee490480f6f4989274ed47c55f7dfce82/fastchat/llm_judge/data/japanese_mt_bench/model_judgment/gpt-4_single.jsonl
  sha256: ad4476ff4fba795fbfa4e28a13e02415a3409bb28c8cafe970f63ac66a4e38f7
  license: Apache-2.0
  credit: Stability AI
ja_vicuna_qa/question.jsonl:
  url: https://raw.githubusercontent.com/ku-nlp/ja-vicuna-qa-benchmark/128a862da6a4478c3e80ab3c3b716d1417380751/data/jp_bench/question.jsonl
  sha256: 0a66a22e6c07773c35bfd2c12c1226ff2873d3e7b70981b9dec7ca8efb72b5d0
  license: Apache-2.0
  credit: Kyoto University NLP
ja_vicuna_qa/reference_answer/gpt-4.jsonl:
  url: https://raw.githubusercontent.com/ku-nlp/ja-vicuna-qa-benchmark/128a862da6a4478c3e80ab3c3b716d1417380751/data/jp_bench/reference_answer/gpt-4/results.jsonl
  sha256: 078918a9138607b91e4614097c1f6b1208e9563616ef4a1cc0339aa6526e4427
  license: Apache-2.0
  credit: Kyoto University NLP
ja_vicuna_qa/model_answer/rinna--japanese-gpt-neox-3.6b-instruction-ppo.jsonl:
  url: https://raw.githubusercontent.com/ku-nlp/ja-vicuna-qa-benchmark/128a862da6a4478c3e80ab3c3b716d1417380751/data/jp_bench/model_answer/rinna--japanese-gpt-neox-3.6b-instruction-ppo/results.jsonl
  sha256: 4179698b444ec64cb85adecddab9e292c40b550166db991ec011f1c6f29d8b9d
  license: Apache-2.0
  credit: Kyoto University NLP
ja_vicuna_qa/model_answer/cyberagent--calm2-7b-chat.jsonl:
  url: https://raw.githubusercontent.com/ku-nlp/ja-vicuna-qa-benchmark/128a862da6a4478c3e80ab3c3b716d1417380751/data/jp_bench/model_answer/cyberagent--calm2-7b-chat/results.jsonl
  sha256: 21018a4e8d992730b1ebebf64bd87034a789e325282c33678a8bca556da526d3
  license: Apache-2.0
  credit: Kyoto University NLP
rakuda/question.jsonl:
  url: https://raw.githubusercontent.com/yuzu-ai/japanese-llm-ranking/fae1ee79c69b0c3acf8e8a1994e43c7952e7bd9c/jrank/data/rakuda_v2/questions.jsonl
  sha256: 008af104f80f4d8ccabc848253715ee6a95d404d3399b44c88e82a5dbcdbcda2
  license: Apache-2.0
  credit: YuzuAI
llmbar/natural.json:
  url: https://raw.githubusercontent.com/princeton-nlp/LLMBar/900616bff90b6c6c8e1681f7d079250637c55992/Dataset/LLMBar/Natural/dataset.json
  sha256: f7127b7aa78104cb8e03a2b1b3ac0077e95b125714dd441a8ee63666145a3375
  license: MIT
  credit: Zeng et al. 2024, LLMBar
llmbar/neighbor.json:
  url: https://raw.githubusercontent.com/princeton-nlp/LLMBar/900616bff90b6c6c8e1681f7d079250637c55992/Dataset/LLMBar/Adversarial/Neighbor/dataset.json
  sha256: 6712c7eda6342602e0bc7c06c282fa95e2110d4e741a284026a62d937f9780a0
  license: MIT
  credit: Zeng et al. 2024, LLMBar
llmbar/gptinst.json:
  url: https://raw.githubusercontent.com/princeton-nlp/LLMBar/900616bff90b6c6c8e1681f7d079250637c55992/Dataset/LLMBar/Adversarial/GPTInst/dataset.json
  sha256: 1002425f73c2cf54b6e6de99bce3f6c60fa2a17d13194772e37d7481c1351d42
  license: MIT
  credit: Zeng et al. 2024, LLMBar
llmbar/gptout.json:
  url: https://raw.githubusercontent.com/princeton-nlp/LLMBar/900616bff90b6c6c8e1681f7d079250637c55992/Dataset/LLMBar/Adversarial/GPTOut/dataset.json
  sha256: 1ff56e520d7607750a9866a3be0f5b850392ca4477a1f69d80f32bd3e310f561
  license: MIT
  credit: Zeng et al. 2024, LLMBar
llmbar/manual.json:
  url: https://raw.githubusercontent.com/princeton-nlp/LLMBar/900616bff90b6c6c8e1681f7d079250637c55992/Dataset/LLMBar/Adversarial/Manual/dataset.json
  sha256: 0d9598769a39cdbbd265778c37e49939d41d5f76dcfb17bd75dcfa07516d3837
  license: MIT
  credit: Zeng et al. 2024, LLMBar
arena/human.jsonl:
  url: https://raw.githubusercontent.com/Networks-Learning/prediction-powered-ranking/af64521891fda0057d3b8766b830142a9fa54414/data/human.json
  sha256: 5dacc3a3bf14e878c8ebab50919266d652d9934f1573188fcef3b61f4762b3ae
  license: MIT
  credit: Chatbot Arena voters, as released by Chatzi et al. 2024
arena/gpt-4-0125-preview.jsonl:
  url: https://raw.githubusercontent.com/Networks-Learning/prediction-powered-ranking/af64521891fda0057d3b8766b830142a9fa54414/data/gpt-4-0125-preview.json
  sha256: c97f185690160612e387b3dc8c309b459037126075b68e70312a4792895ea4cd
  license: MIT
  credit: Chatzi et al. 2024
arena/pair_counts_20240814.json:
  url: https://raw.githubusercontent.com/suquark/leaderbot/b9a8e16dff01960f9f9706effa23b37a9d1f621d/leaderbot/data/chatbotarena_20240814.json
  sha256: 25dfb900a5f61ad87c3b4bc29d1cf9d8b1bd80fb3fe0463c68943246f21d532d
  license: BSD-3-Clause
  credit: Chatbot Arena voters, as counted by the leaderbot authors
mt_bench/model_judgment/gpt-4_single.jsonl:
  url: https://huggingface.co/spaces/lmsys/mt-bench/resolve/85425b615f50/data/mt_bench/model_judgment/gpt-4_single.jsonl
  sha256: null
  license: not stated
  credit: LMSYS (Zheng et al. 2023)
mt_bench/model_judgment/gpt-4_pair.jsonl:
  url: https://huggingface.co/spaces/lmsys/mt-bench/resolve/85425b615f50/data/mt_bench/model_judgment/gpt-4_pair.jsonl
  sha256: null
  license: not stated
  credit: LMSYS (Zheng et al. 2023)
alpaca_eval/model_outputs/gpt4_1106_preview.json:
  url: https://raw.githubusercontent.com/tatsu-lab/alpaca_eval/cd543a149df89434d8a54582c0151c0b945c3d20/results/gpt4_1106_preview/model_outputs.json
  sha256: 83db546b872ddebee8965fd05fa48461ee3c32bc695c62fb57f2d214ff741ec4
  license: "CC-BY-NC-4.0"
  credit: "AlpacaEval (Li et al. 2023; Dubois et al. 2024)"
alpaca_eval/annotations/claude-2.1.json:
  url: https://raw.githubusercontent.com/tatsu-lab/alpaca_eval/cd543a149df89434d8a54582c0151c0b945c3d20/results/claude-2.1/weighted_alpaca_eval_gpt4_turbo/annotations.json
  sha256: 8dfc94501f8b783d96facd9158e0333dc83c30112c5c1927838fdcc2ee00d213
  license: "CC-BY-NC-4.0"
  credit: "AlpacaEval (Li et al. 2023; Dubois et al. 2024)"
alpaca_eval/annotations/FuseChat-Llama-3.1-8B-Instruct.json:
  url: https://raw.githubusercontent.com/tatsu-lab/alpaca_eval/cd543a149df89434d8a54582c0151c0b945c3d20/results/FuseChat-Llama-3.1-8B-Instruct/weighted_alpaca_eval_gpt4_turbo/annotations.json
  sha256: 7ef73623093cb690473d201417d3c6dfcb0e8d1c1f329180d802ab7dec81b1dc
  license: "CC-BY-NC-4.0"
  credit: "AlpacaEval (Li et al. 2023; Dubois et al. 2024)"
# Its address and hash are as other projects give them, and have not been checked against the file.
alpaca_eval/df_gamed.csv:
  url: https://huggingface.co/datasets/tatsu-lab/alpaca_eval/resolve/2edc6fad8be6b14ea7230aabfd08188da6b8b814/df_gamed.csv
  sha256: 97aeec3f1c7de6dee6fd31fe66f1702623f4614c3efe1c6fc5f4927cd5fd674d
  license: "CC-BY-NC-4.0"
  credit: "AlpacaEval (Li et al. 2023; Dubois et al. 2024)"
alpaca_eval/leaderboard.csv:
  url: https://raw.githubusercontent.com/tatsu-lab/alpaca_eval/cd543a149df89434d8a54582c0151c0b945c3d20/src/alpaca_eval/leaderboards/data_AlpacaEval_2/weighted_alpaca_eval_gpt4_turbo_leaderboard.csv
  sha256: fe32bf85c2f7429038faa4c9a884d1d131726454ff84a4b810a91c1c7a2aa0e9
  license: "CC-BY-NC-4.0"
  credit: "AlpacaEval (Li et al. 2023; Dubois et al. 2024)"
arena_hard/v0.1/question.jsonl:
  url: https://raw.githubusercontent.com/lmarena/arena-hard-auto/0489bf384abd010906014dec7b903f7c438eabba/data/arena-hard-v0.1/question.jsonl
  sha256: 4daad38811161c3ba5c248f26b90c3cef89634f4c772002ed9138c1e13f63e9f
  license: "Apache-2.0"
  credit: "LMArena (Li et al. 2024)"
arena_hard/v0.1/model_answer/gpt-4-0314.jsonl:
  url: https://raw.githubusercontent.com/lmarena/arena-hard-auto/0489bf384abd010906014dec7b903f7c438eabba/data/arena-hard-v0.1/model_answer/gpt-4-0314.jsonl
  sha256: 245109b8fe7c3bef0304f1c559d29da377f97f61535ad1170b46a61a08eb9ac7
  license: "Apache-2.0"
  credit: "LMArena (Li et al. 2024)"
arena_hard/v0.1/model_answer/gpt-4-0613.jsonl:
  url: https://raw.githubusercontent.com/lmarena/arena-hard-auto/0489bf384abd010906014dec7b903f7c438eabba/data/arena-hard-v0.1/model_answer/gpt-4-0613.jsonl
  sha256: 8eb78a908e19fe8687f9649c8c223fbcfddbdd197f90aacfc0bae952006fff01
  license: "Apache-2.0"
  credit: "LMArena (Li et al. 2024)"
arena_hard/v0.1/model_answer/gpt-3.5-turbo-0125.jsonl:
  url: https://raw.githubusercontent.com/lmarena/arena-hard-auto/0489bf384abd010906014dec7b903f7c438eabba/data/arena-hard-v0.1/model_answer/gpt-3.5-turbo-0125.jsonl
  sha256: f0ece06c3a3584abd49079b5d866ed9061a5a9830bc3d84b22b635c0b3c8b3a5
  license: "Apache-2.0"
  credit: "LMArena (Li et al. 2024)"
arena_hard/v0.1/battles.jsonl:
  url: https://raw.githubusercontent.com/danielwetzel/arena-hard-auto/20abca57cea9bb4955b428a24d4a2fe65424940b/data/arena_hard_battles.jsonl
  sha256: 2d4b4747f39b2d6915152d42ec23e33832f2eb157f90ca97b98c08ccf9055f54
  license: "Apache-2.0"
  credit: "LMArena (Li et al. 2024); kept in danielwetzel's fork"
arena_hard/v0.1/model_judgment/Meta-Llama-3.1-8B-Instruct.jsonl:
  url: https://raw.githubusercontent.com/JackLingjie/arean_hard_eval/ff19ba3e072c7176f640a8d17f7bb855c353a4a7/data/arena-hard-v0.1/model_judgment/gpt-4-1106-preview/Meta-Llama-3.1-8B-Instruct.jsonl
  sha256: fb8d13065ebedda039aeeb00df5dba85eacf7f4744d0e2a56403de6b6b9e06b8
  license: "Apache-2.0"
  credit: "JackLingjie's run of Arena-Hard"
arena_hard/v0.1/leaderboard_20240731.csv:
  url: https://raw.githubusercontent.com/lmarena/arena-hard-auto/196f6b826783b3da7310e361a805fa36f0be83f3/leaderboard/arena_hard_leaderboard_20240731.csv
  sha256: dcc532f251a307f9cb23cb9ac04711e142157f32b934ee752a5456d336a6fe33
  license: "Apache-2.0"
  credit: "LMArena (Li et al. 2024)"
arena_hard/v2.0/question.jsonl:
  url: https://raw.githubusercontent.com/lmarena/arena-hard-auto/196f6b826783b3da7310e361a805fa36f0be83f3/data/arena-hard-v2.0/question.jsonl
  sha256: a75cef6623db6b27aec810497b059f0659705d7ff48dcbccc5bd5b130728ac73
  license: "Apache-2.0"
  credit: "LMArena (Li et al. 2024)"
arena_hard/v2.0/model_answer/o3-mini-2025-01-31.jsonl:
  url: https://raw.githubusercontent.com/lmarena/arena-hard-auto/196f6b826783b3da7310e361a805fa36f0be83f3/data/arena-hard-v2.0/model_answer/o3-mini-2025-01-31.jsonl
  sha256: c23a7c255eead99f7f86ad48aa1d8ccdb5b3334f2097e0e1e09184df87265e03
  license: "Apache-2.0"
  credit: "LMArena (Li et al. 2024)"
elyza_tasks_100/test.csv:
  url: https://raw.githubusercontent.com/YoutechA320U/ELYZA-tasks-100-AutoEval/6fef053b2eb8b7952d873a4bb45000a515785745/test.csv
  sha256: 51412fbfc955e06e59f6cae2cb564b43758cb5360d6dd65715e6558861dd524c
  license: "CC-BY-SA-4.0"
  credit: "ELYZA, Inc."
elyza_tasks_100/results/gpt-4o.json:
  url: https://raw.githubusercontent.com/purupurumeguru/bench_elyza/645e61f545d04e50f046bde5e7e97075d5f94f77/results/gpt-4o/results.json
  sha256: 604526a31858d6e0fc3808adbc03de6839f5ee840388b4e7f687a38162128658
  license: "CC-BY-SA-4.0 (tasks); MIT (answers and grades)"
  credit: "ELYZA, Inc.; purupurumeguru"
elyza_tasks_100/results/Llama-3-ELYZA-JP-8B-Q8_0.json:
  url: https://raw.githubusercontent.com/purupurumeguru/bench_elyza/645e61f545d04e50f046bde5e7e97075d5f94f77/results/mmnga_Llama-3-ELYZA-JP-8B-gguf_Llama-3-ELYZA-JP-8B-Q8_0.gguf/results.json
  sha256: f2c9b87f886163b24c01bc6f3dd82224f63bacbb40e32f0befc7fe2f71bc9beb
  license: "CC-BY-SA-4.0 (tasks); MIT (answers and grades)"
  credit: "ELYZA, Inc.; purupurumeguru"
judgebench_pairs/gpt-4o-2024-05-13.jsonl:
  url: https://raw.githubusercontent.com/ScalerLab/JudgeBench/e2c52c284e735e139b3daa61c206ee208f36c461/data/dataset%3Djudgebench%2Cresponse_model%3Dgpt-4o-2024-05-13.jsonl
  sha256: d5106306b38dead1b2e964ecf5534a3e7b2fc4b8d3b8da327599edfcebd76042
  license: "not stated"
  credit: "JudgeBench (Tan et al. 2025)"
judgebench_pairs/claude-3-5-sonnet-20240620.jsonl:
  url: https://raw.githubusercontent.com/ScalerLab/JudgeBench/e2c52c284e735e139b3daa61c206ee208f36c461/data/dataset%3Djudgebench%2Cresponse_model%3Dclaude-3-5-sonnet-20240620.jsonl
  sha256: 3b70504588e400613bf5744a20a345da8701b7150be9a30c9db0e6f3d7b70a62
  license: "not stated"
  credit: "JudgeBench (Tan et al. 2025)"
judgebench_pairs/outputs/o1-mini-2024-09-12.jsonl:
  url: https://raw.githubusercontent.com/ScalerLab/JudgeBench/e2c52c284e735e139b3daa61c206ee208f36c461/outputs/dataset%3Djudgebench%2Cresponse_model%3Dgpt-4o-2024-05-13%2Cjudge_name%3Darena_hard%2Cjudge_model%3Do1-mini-2024-09-12.jsonl
  sha256: 5fddc275bebd4d006228e8f86616ae6058118ab68ad03e57fd957c1878f2d4e6
  license: "not stated"
  credit: "JudgeBench (Tan et al. 2025)"
judgebench_pairs/outputs/Skywork-Reward-Gemma-2-27B.jsonl:
  url: https://raw.githubusercontent.com/ScalerLab/JudgeBench/e2c52c284e735e139b3daa61c206ee208f36c461/outputs/dataset%3Djudgebench%2Cresponse_model%3Dgpt-4o-2024-05-13%2Cjudge_name%3Dreward_model%2Cjudge_model%3DSkywork_Skywork-Reward-Gemma-2-27B.jsonl
  sha256: 2662f59e121c8b1d2fd685bfee5fb5f26f480de73cd2ae16d59f27d0758e6d78
  license: "not stated"
  credit: "JudgeBench (Tan et al. 2025)"
alpaca_eval/judge_prompt.txt:
  url: https://raw.githubusercontent.com/tatsu-lab/alpaca_eval/cd543a149df89434d8a54582c0151c0b945c3d20/src/alpaca_eval/evaluators_configs/alpaca_eval_clf_gpt4_turbo/alpaca_eval_clf.txt
  sha256: 784227e6dc2832fc08c43d2c8ea3a308e7523780187a1aaad2f85e30bac85f62
  license: "Apache-2.0"
  credit: "AlpacaEval (Li et al. 2023; Dubois et al. 2024)"
arena_hard/v0.1/judge_config.yaml:
  url: https://raw.githubusercontent.com/lmarena/arena-hard-auto/9a6791abc5c218c57f079fd1132c367bca8a57a1/config/judge_config.yaml
  sha256: 6e001736bacacdb1591ffca7eec953a7089f8f5604872d1ca4f9a6f9de1ee451
  license: "Apache-2.0"
  credit: "LMArena (Li et al. 2024)"
jemhopqa/dev.json:
  url: https://raw.githubusercontent.com/aiishii/JEMHopQA/fed5024f4f39f02727e699cb7ccb67935a779a5a/corpus_ver1.2/dev_ver1.2.json
  sha256: f7b3a5b86f7f16ef230c1b4f4307c467dbc4bd5f3eb4b8b35f8397ce06820b38
  license: "CC-BY-SA-4.0"
  credit: "RIKEN (Ishii, Inoue, Suzuki and Sekine 2024)"
