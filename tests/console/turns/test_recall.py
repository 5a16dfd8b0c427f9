"""Scoring a history with the real model, and what that stores and rereads."""

from unittest import mock

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from assembly.formats import FORMATS
from assembly.messages import Message, Speaker
from assembly.records import NoticeKind
from assembly.render.masking import MASK, Masker
from console.access.actors import SYSTEM
from console.access.sources import SourceSpec, save_source
from console.encoders import history
from console.encoders.index import Index
from console.encoders.installed import scorer
from console.encoders.models import Vector
from console.turns.recall import score_history
from tests.support import work

FILLER = [f"Invoice {n} has been filed." for n in range(8)]
DOG = "We are bringing our spaniel."
CHAT = [*FILLER[:4], DOG, *FILLER[4:]]


@pytest.fixture
def model(install):
    """The real model, counting its calls, and an empty cache."""
    forget("start")
    spy = mock.Mock(wraps=scorer())
    spy.identity = scorer().identity
    return spy


def embedded(model):
    return [text for call in model.method_calls for text in call.args[0]]


def forget(name):
    """A change to the whole install empties the cache, as an erasure does."""
    save_source(SYSTEM, SourceSpec(name=name, trust="verified"))


def said(*texts):
    return [Message(at, Speaker.USER, text, {}) for at, text in enumerate(texts)]


def score(texts, question, model, owner="chat", secrets=()):
    return score_history(owner, said(*texts, question), model, Masker(secrets))


def test_only_the_model_recalls_a_message_that_shares_no_word(model):
    scores, notices = score(CHAT, "Which dog breed did I mention?", model)
    assert (scores.index(1), scores[0], scores[-1], notices) == (4, 0, 0, [])
    assert not any(score(CHAT, "Which dog breed did I mention?", None)[0])


def test_without_a_model_words_score_and_nothing_is_stored(model):
    assert score(CHAT, "What about spaniels in the garden room?", None)[0].index(1) == 4
    assert not Vector.objects.exists()


def test_thanks_recalls_nothing(model):
    assert not any(score(["Great, thanks!", *CHAT], "Great, thanks!", model)[0])


def test_each_question_of_a_message_recalls_its_own_answer(model):
    texts = [DOG, *FILLER, "Put a cot in the attic."]
    scores, _ = score(texts, "Can the spaniel come? Where will the cot be?", model)
    assert (scores[0], scores[9]) == (1, 1)


def test_system_and_tool_messages_and_the_current_exchange_score_nothing(model):
    call = {"id": "1", "type": "function", "function": {"name": "note", "arguments": DOG}}
    exchange = [
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": DOG},
    ]
    system, user = ({"role": role, "content": DOG} for role in ("system", "user"))
    messages = FORMATS["openai"].read([system, user, *exchange, user, *exchange])
    assert score_history("chat", messages, model, Masker(()))[0] == [0, 1, 0, 0, 0, 0, 0]


def test_a_long_history_embeds_the_likeliest_now_and_leaves_the_rest_to_a_worker(
    model, monkeypatch
):
    monkeypatch.setattr(history, "EMBED_AT_ONCE", 2)
    question = "Is a spaniel allowed upstairs?"
    scores, notices = score(CHAT, question, model)
    assert (scores.index(1), [notice.kind for notice in notices]) == (4, [NoticeKind.DEGRADED])
    assert len(embedded(model)) == 3
    assert Vector.objects.get(text=DOG).data

    work()
    model.reset_mock()
    assert score(CHAT, question, model)[1] == []
    assert embedded(model) == []
    assert Vector.objects.count() == len(CHAT)


def test_vectors_are_read_once_and_outlast_the_cache(model):
    def reads():
        with CaptureQueriesContext(connection) as queries:
            assert score(CHAT, "Which dog breed did I mention?", model) == first
        return sum(Vector._meta.db_table in query["sql"] for query in queries)

    first = score(CHAT, "Which dog breed did I mention?", model)
    model.reset_mock()
    assert reads() == 0
    forget("again")
    assert (reads(), reads()) == (1, 0)
    assert embedded(model) == ["Which dog breed did I mention?"]


def test_only_masked_text_is_stored_and_each_owner_has_its_own(model):
    for owner in ("one", "two"):
        texts = ["The code is 4821."] * 2
        score(texts, "Repeat the door code", model, owner, ["4821"])
    stored = sorted(Vector.objects.values_list("owner", "text"))
    assert stored == [("one", f"The code is {MASK}."), ("two", f"The code is {MASK}.")]


def test_a_subjects_index_does_not_load_its_histories_vectors(model):
    score([DOG], "Which dog breed did I mention?", model, owner="subject")
    question = model.embed_questions(["dog"])
    model.reset_mock()
    Index("subject", {"note": [DOG]}).scores(model, question)
    assert embedded(model) == [DOG]
