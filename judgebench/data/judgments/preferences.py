"""A row of TRL's preferences as a person's vote, with its question and its two answers."""

from judgebench.data.judgments.gold_pairs import GoldPair
from judgebench.data.questions.chat_logs import chat_answers, read_messages
from judgebench.data.questions.layouts.preferences import SIDES, pair_id, whole_conversations
from judgebench.data.questions.question_files import category_of
from judgebench.data.tables.rows import Row
from judgebench.identity import content_hash
from judgebench.messages import worded
from judgebench.records import HUMAN, Judgment, Preference, Question, Source, Subject


def preference_pair(row: Row) -> GoldPair:
    chats = {side: read_messages(row, messages) for side, messages in whole_conversations(row).items()}
    chosen, rejected = (chat_answers(chat, side, pair_id(row)) for side, chat in chats.items())
    turns = tuple(answer.question for answer in chosen)
    if not turns or turns != tuple(answer.question for answer in rejected):
        raise row.error(worded("preference_sides_differ"))
    system = chats["chosen"].system
    question = Question(
        id=pair_id(row), turns=turns, category=category_of(row), fields={"system": system} if system else {}
    )
    subject = Subject(question.id, *SIDES, len(turns), question.category, question_hash=content_hash(turns))
    vote = Judgment(Source.plain(HUMAN, "preference", True), subject, Preference("model"))
    return GoldPair(question, [*chosen, *rejected], vote)
