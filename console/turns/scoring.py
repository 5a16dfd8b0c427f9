"""Scoring a turn's candidates: with the model where it can, and with BM25 where it cannot."""

from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby, islice
from typing import NamedTuple, TypeVar

from assembly.items import Item
from assembly.profile import BM25, Relevance
from assembly.records import Notice, NoticeKind
from assembly.relevance import Score, Scores
from assembly.scoring import lexical
from assembly.scoring.questions import without_name
from assembly.text.cleaning import sentences
from assembly.turn import Candidates
from console.encoders import recent
from console.encoders.index import Index
from console.encoders.installed import scorer
from console.encoders.scorers import Scorer, Unavailable
from console.turns.asking import questions_of
from console.turns.gather import MOST_CANDIDATES, UNSTORED, Gathered

K = TypeVar("K", bound=Hashable)

_READ_WHOLE = 900
_SHORTEST_LIST = 24
_MOST_QUERIES = 8


class Scoring(NamedTuple):
    scores: Scores
    model: Scorer | None
    notices: list[Notice]


def score(
    gathered: Gathered, turn: Candidates, retrieved: Sequence[Item], whole: bool = True
) -> Scoring:
    """Unless `whole`, a large set's items get a score only if they are among its best."""
    wanted = gathered.profile.settings.relevance.scorer
    if wanted != BM25 and (model := scorer()) and model.name == wanted:
        with suppress(Unavailable):
            return _score_turn(model, gathered, turn, retrieved, whole)
    return _score_turn(None, gathered, turn, retrieved, whole)


def _score_turn(
    model: Scorer | None,
    gathered: Gathered,
    turn: Candidates,
    retrieved: Sequence[Item],
    whole: bool,
) -> Scoring:
    asked = questions_of(turn, gathered)
    unread = asked.foreign and not (model and model.multilingual)
    shortlist = _shortlist(gathered.profile.settings.relevance)
    most = 0 if whole else max(shortlist, MOST_CANDIDATES * unread)
    found = _score_with(model, gathered, asked.texts, retrieved, most)
    scores = replace(found.scores, asked=asked.kinds, unread=unread)
    if turn.occasion is not None:
        scores = replace(scores, needs_nothing=None)
    if turn.query:
        lines = [line for line in turn.query.splitlines() if line.strip()][-_MOST_QUERIES:]
        query = [without_name(line, gathered.names) for line in lines]
        queried = _score_with(model, gathered, query, retrieved, most).scores.items
        scores = replace(scores, queried=queried)
    return found._replace(scores=scores)


def _score_with(
    model: Scorer | None,
    gathered: Gathered,
    asked: list[str],
    retrieved: Sequence[Item],
    most: int,
) -> Scoring:
    relevance = gathered.profile.settings.relevance
    wanted = relevance.scorer
    vectors = recent.vectors_of(asked, model) if model else None

    def by_model(index: Index[K], most: int = 0) -> dict[K, list[float]]:
        if model is None or vectors is None:
            return {}
        return index.scores(model, vectors, asked, most, as_a_whole=relevance.joint)

    def by_likeness(index: Index[K]) -> dict[K, list[float]]:
        return index.scores(model, vectors) if model and vectors is not None else {}

    def scored(probes: Mapping[K, Sequence[str]], found: Mapping[K, list[float]]) -> dict[K, Score]:
        scores = {key: Score(tuple(values)) for key, values in found.items()}
        if len(scores) < len(probes):
            for key, values in _lexical(asked, probes).items():
                scores.setdefault(key, Score(values, fallback=wanted != BM25))
        return scores

    indexes = [subject.index for subject in gathered.subjects]
    if retrieved:
        indexes.append(Index(UNSTORED, {item.key: _probes(item, asked[0]) for item in retrieved}))
    found = {key: values for index in indexes for key, values in by_model(index).items()}
    scores = scored(_first_probes(indexes), found)
    for index in (large.index for large in gathered.large_sets):
        best = by_model(index, most)
        if model and index.complete:
            scores.update(scored({}, best))
        else:
            every = scored(_first_probes([index]), by_model(index))
            ranked = sorted(every.items(), key=lambda e: (e[1].fallback, -max(e[1].values)))
            for _, same in groupby(ranked, lambda entry: entry[1].fallback):
                scores.update(islice(same, most or None))
        indexes.append(index)

    by_field = by_model(gathered.fields) if relevance.joint else by_likeness(gathered.fields)
    fields = scored(gathered.fields.probes, by_field)
    scores.update((item.key, fields[item.fact.key]) for item in gathered.usual if item.fact)
    for values in (subject.values for subject in gathered.subjects if relevance.joint):
        for key, own in scored(values.probes, by_model(values)).items():
            if own.fallback == scores[key].fallback:
                scores[key] = own._replace(values=tuple(map(max, own.values, scores[key].values)))
    tasks = scored(gathered.tasks.probes, by_likeness(gathered.tasks))
    idle = scored(gathered.needs_nothing.probes, by_likeness(gathered.needs_nothing)).get("")

    problem = None
    if wanted != BM25 and not model:
        problem = f"The model {wanted} is not available, so BM25 scored this turn."
    elif model and not (gathered.fields.complete and all(index.complete for index in indexes)):
        problem = "Some new text is still being embedded, so BM25 scored what had no vector yet."
    notices = [Notice(NoticeKind.DEGRADED, problem)] if problem else []
    return Scoring(Scores(scores, tasks, needs_nothing=idle), model, notices)


def _shortlist(relevance: Relevance) -> int:
    """Enough for the largest limit, with the near misses, and for a draft that raises it."""
    limits = (relevance.limit, *(own.limit or 0 for own in relevance.sources.values()))
    return max(_SHORTEST_LIST, 2 * max(limits))


def _first_probes(indexes: Sequence[Index[K]]) -> dict[K, Sequence[str]]:
    return {key: texts[:1] for index in indexes for key, texts in index.probes.items()}


def _probes(item: Item, question: str) -> list[str]:
    """The model reads only a long text's start, so its likeliest sentence is tried too."""
    if len(item.text) < _READ_WHOLE:
        return [item.text]
    parts = sentences(item.text)[:2000] or [item.text]
    _, best = max(zip(lexical.bm25(question, parts), parts, strict=True))
    return [best, item.text[:_READ_WHOLE]]


def _lexical(asked: list[str], probes: Mapping[K, Sequence[str]]) -> dict[K, tuple[float, ...]]:
    """Each thing's best probe, for each question."""
    owners = [key for key, texts in probes.items() for _ in texts]
    texts = [text for each in probes.values() for text in each]
    best = {key: [0.0] * len(asked) for key in probes}
    for column, question in enumerate(asked):
        for key, value in zip(owners, lexical.bm25(question, texts), strict=True):
            best[key][column] = max(best[key][column], round(value, 3))
    return {key: tuple(values) for key, values in best.items()}
