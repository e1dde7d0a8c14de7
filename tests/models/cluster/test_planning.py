"""What is decided before Ray starts."""

import pytest

from judgebench.models.backends.hf.settings import HfSettings
from judgebench.models.cluster.pool import Layout, chunks, lay_out
from judgebench.models.cluster.settings import RaySettings
from judgebench.models.interface import Request
from judgebench.pipeline.privacy import Recipients
from judgebench.records import Message
from judgebench.report.mlflow.store import Tracker


@pytest.mark.parametrize(
    ("gpus", "expected"),
    [(None, Layout(7, 1, 4)), (2, Layout(3, 2, 10)), (0.5, Layout(14, 0.5, 2)), (0, Layout(2, 0, 16))],
)
def test_auto_gives_a_replica_to_each_group_of_gpus_on_one_node(gpus, expected):
    nodes = [{"CPU": 16, "GPU": 4}, {"CPU": 16, "GPU": 3}]
    assert lay_out(RaySettings(replicas="auto", gpus_per_replica=gpus), nodes) == expected


def test_prompts_of_like_length_share_a_chunk_and_the_longest_go_first():
    requests = [Request(id=n, messages=(Message("user", "x" * n),)) for n in (1, 90, 2, 80, 40, 3, 50, 4)]
    assert [[r.id for r in chunk] for chunk in chunks(requests, 2, 3)] == [[90, 80], [50, 40], [4, 3], [2, 1]]


def test_an_existing_cluster_is_named_as_a_recipient(tracking_uri):
    recipients = Recipients(Tracker(tracking_uri), False, RaySettings(address="127.0.0.1:6379"))
    recipients.add_model(HfSettings(path="tiny"))
    assert recipients.statement() == "Text will be sent to the Ray cluster at 127.0.0.1:6379, for tiny."


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["local_only=true", "ray.address=127.0.0.1:6379"], "would be sent to the Ray cluster at 127.0.0.1:6379"),
        (["-m", "local_only=true", "hydra/launcher=submitit_slurm"], "would send the jobs' text to other machines"),
        (["ray.replicas=0"], "ray.replicas: give a number above 0, or auto"),
        (["ray.gpus_per_replica=1.5"], "must be a whole number"),
    ],
)
def test_what_cannot_or_must_not_work_is_refused_in_one_line(judgebench, arguments, message):
    outcome = judgebench("task=generate", "benchmark=starter", "dry_run=true", *arguments)
    assert (outcome.code, outcome.err.count("\n")) == (2, 1), outcome.err
    assert message in outcome.err
