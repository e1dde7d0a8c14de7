import pytest

from tests.harness import served


@pytest.mark.parametrize(
    ("name", "said"),
    [("mt_bench", "gpt-4, has a shutdown date of 2026-10-23"), ("arena_hard_v2", "Gemini 2.5, with style control")],
)
def test_a_run_says_that_the_published_judge_is_out_of_reach(judgebench, data_dir, serve, name, said):
    server = serve(lambda body: "[[7]] [[A>B]]")
    run = judgebench(f"benchmark={name}", "limit=1", *served("model", server), *served("judge_model", server))
    assert said in " ".join((run.out + run.err).split())
