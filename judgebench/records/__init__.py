"""Defines the typed records that everything passes around."""

from judgebench.records.conversation import (
    CHECKLIST,
    FIRST_PIECE,
    GOAL,
    LATENCY,
    OUTPUT_COLUMNS,
    REFERENCE_CATEGORIES,
    REMARKS,
    SYSTEM,
    TIMINGS,
    Answer,
    Message,
    Question,
    Status,
    Traits,
    Unmasked,
    as_tagged,
)
from judgebench.records.estimate import Estimate, Estimates, Spread
from judgebench.records.judgment import (
    CASCADE,
    CHECKS,
    CUT,
    FORMAT_VERSION,
    HUMAN,
    JURY,
    STORED_KINDS,
    Call,
    Judgment,
    JudgmentRow,
    Material,
    Source,
    Subject,
    plain_mode,
    row_values,
)
from judgebench.records.reasoning import (
    REASONING_MARKERS,
    blank_reasoning,
    has_marker,
    only_reasoning,
    open_reasoning,
    without_thinking,
)
from judgebench.records.rounds import Goal, Look, Standing
from judgebench.records.run_info import CascadeCosts, GateState, RunInfo, Savings, Setup, Usage
from judgebench.records.samples import first_samples, on_first_samples, paired_samples, sample_name, try_name
from judgebench.records.steps import Hidden, Step, Unread, stored_steps
from judgebench.records.verdicts import (
    GRADE_SCALE,
    Failure,
    FailureCode,
    Grade,
    Kind,
    Mark,
    MarkRule,
    Origin,
    Preference,
    Reward,
    Stage,
    Verdict,
    Winner,
    swap,
)
