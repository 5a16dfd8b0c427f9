"""Scoring a conversation's older messages against its latest one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from assembly.history import recall
from assembly.memo import Memo, memoized
from assembly.messages import Message, Speaker, user_texts
from assembly.records import Notice, NoticeKind
from assembly.render.masking import Masker
from assembly.scoring.questions import questions
from console.common.cache import NO_SUBJECT, cached
from console.encoders import history, recent
from console.encoders.scorers import Scorer, Unavailable

# Bounds what one message can take of the cache. A longer one would seldom fit if recalled.
_MOST_CHARACTERS = 20_000
# Each score is stored in the trace, and the engine tries only the best few hundred.
_MOST_SCORED = 500
_BEHIND = Notice(
    NoticeKind.DEGRADED,
    "Some older messages are still being embedded, so they were recalled by their words alone.",
)


@dataclass(slots=True)
class _Message:
    said: recall.Said
    text: history.Text


def score_history(
    owner: str, messages: Sequence[Message], model: Scorer | None, mask: Masker
) -> tuple[list[float], list[Notice]]:
    """A score from 0 to 1 for each message. It may write, so call it outside any snapshot."""
    scores = np.zeros(len(messages))
    asking = [at for at, message in enumerate(messages) if message.speaker is Speaker.USER]
    places = [
        at
        for at, message in enumerate(messages[: asking[-1]] if asking else ())
        if message.speaker is not Speaker.SYSTEM and message.is_prose and message.text
    ]
    if not places:
        return scores.tolist(), []
    asked = questions([mask(text) for text in user_texts(messages)[-2:]])
    asked = list(filter(recall.has_substance, asked))
    if not asked:
        return scores.tolist(), []

    known = _read(owner, [messages[at].text for at in places], mask, model)
    said, texts = [each.said for each in known], [each.text for each in known]
    names = [str(messages[at].raw.get("name") or messages[at].speaker) for at in places]
    searches = [recall.Search(question, said, names) for question in asked]
    scores[places] = by_words = np.max([search.scores() for search in searches], axis=0)
    if model is None:
        return _best(scores), []

    try:
        history.fill(owner, texts, by_words, model)
        cosines = history.cosines(texts, recent.vectors_of(asked, model))
    except Unavailable:
        return _best(scores), [_BEHIND]
    scores[places] = np.max(list(map(recall.Search.scores, searches, cosines)), axis=0)
    return _best(scores), [] if all(text.data for text in texts) else [_BEHIND]


def _best(scores: recall.Values) -> list[float]:
    """All but the best become 0. Of two with one score the later wins, as in the engine."""
    scores = scores.round(3)
    scores[np.argsort(scores, kind="stable")[:-_MOST_SCORED]] = 0
    return scores.tolist()


def _read(owner: str, texts: Sequence[str], mask: Masker, model: Scorer | None) -> list[_Message]:
    memo: Memo = cached("history", dict, NO_SUBJECT)

    def read(text: str) -> _Message:
        masked = mask(text)[:_MOST_CHARACTERS]
        return _Message(recall.Said.of(masked), history.Text.of(masked))

    conditions = owner, frozenset(mask.literals), model.identity if model else ""
    return [memoized(memo, text, conditions, read) for text in texts]
