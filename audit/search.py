"""Plain-word search over traces, in the database's own full-text index.

Text and queries are both cut into stems here, so the two databases find the same turns, and
nothing that a person types is ever read as a query language.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any, Literal, TypeVar

import numpy as np
from django.core.exceptions import EmptyResultSet
from django.db import connection, transaction
from django.db.models import F, Model, OuterRef, QuerySet, Subquery
from django.db.models.expressions import RawSQL
from django.db.models.lookups import In
from numpy.typing import NDArray

from assembly.explain.diff import SPOKEN
from assembly.items import ItemSource, Sensitivity
from assembly.records import Place, Record
from assembly.render.masking import Masker
from assembly.scoring import lexical
from assembly.text.folding import fold
from audit.models import Words
from audit.traces import Contents

M = TypeVar("M", bound=Model)
# Where the words must all be: in the message and reply, anywhere, or anywhere but only there.
Within = Literal["said", "anywhere", "context"]
# Traces by their ids in `Words`, which is all that the index knows of them.
Numbers = NDArray[np.int64]

_FEW = 5000
_MOST_STEMS = 2000
_MOST_CHARACTERS = 20_000
_MOST_MESSAGES = 20
_MOST_ASKED = 12
# "Two spaces" should find a fact whose value is 2.
_NUMBERS = "zero one two three four five six seven eight nine ten"
_DIGITS = {word: str(number) for number, word in enumerate(_NUMBERS.split())}
_SPELT = re.compile(rf"\b(?:{'|'.join(_DIGITS)})\b")
# Scripts that put no spaces between words are indexed a character at a time.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")
# The same in every turn of a profile, so they would find all or none.
_UNINDEXED = (ItemSource.INSTRUCTIONS, ItemSource.TOOL_SCHEMA)
_OWN_NUMBER = Subquery(Words.objects.filter(trace=OuterRef("id")).values("id"))


def stems(text: str) -> list[str]:
    text = fold(text[:_MOST_CHARACTERS])
    if not text.isascii():
        text = _UNSPACED.sub(r" \g<0> ", text)
    return lexical.terms(_SPELT.sub(lambda word: _DIGITS[word[0]], text))


def words_of(trace_id: str, contents: Contents, known: dict[str, list[str]]) -> Words:
    """With secrets masked. `known` spares a batch of traces the work that they share."""
    mask, messages = Masker.of(contents.candidates.items), contents.candidates.messages
    kept = [r for r in contents.records if not r.dropped and r.item.source not in _UNINDEXED]
    spoken = [record for record in kept if record.item.source in SPOKEN][-_MOST_MESSAGES:]
    stored = [record for record in kept if record.item.source not in SPOKEN]

    def joined(texts: Iterable[str]) -> str:
        found: dict[str, None] = {}
        for text in map(mask, texts):
            if text not in known:
                known[text] = stems(text)
            found.update(dict.fromkeys(known[text]))
        return " ".join(islice(found, _MOST_STEMS))

    # What the agent last said is here too, for callers that report no outcome.
    said = [message.text for message in messages[-2:] if message.is_prose]
    said += [record.text for record in spoken if record.place is Place.TAIL]
    return Words(
        trace_id=trace_id, message=joined(said), context=joined(map(text_of, stored + spoken))
    )


def text_of(record: Record) -> str:
    item = record.item
    name = f"{item.fact.topic} {item.label}" if item.fact else item.label
    if item.source in SPOKEN:
        return record.text
    return name if item.sensitivity is Sensitivity.SECRET else f"{name} {record.text}"


def store(rows: list[Words], *columns: str) -> None:
    """A reply can arrive before its trace is sealed, or after."""
    Words.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["trace"], update_fields=columns
    )


def store_replies(trace_id: str, replies: Iterable[str]) -> None:
    found = dict.fromkeys(stem for reply in replies for stem in stems(reply))
    store([Words(trace_id=trace_id, reply=" ".join(islice(found, _MOST_STEMS)))], "reply")


def asked_in(query: str) -> list[str]:
    return list(dict.fromkeys(stems(query)))[:_MOST_ASKED]


def words_asked(query: str) -> list[str]:
    """The query's words as they were typed, without repeats and those that are not indexed."""
    by_stems = {tuple(stems(word)): word for word in re.findall(r"[^\s,;?!\"“”]+", query)}
    return [word for its, word in by_stems.items() if its][:_MOST_ASKED]


def holding(rows: QuerySet[M], asked: list[str], within: Within) -> QuerySet[M]:
    """Those of the rows, which have their traces' ids, that hold every stem."""
    sql, parameters = _matching(asked, within)
    matches = RawSQL(sql, parameters)
    # SQLite cannot tell a rare word from a common one, and so would choose one plan for both.
    # Few matches are each looked up. With many, it is quicker to walk the rows and test each.
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute(f"{sql} LIMIT 1 OFFSET {_FEW}", parameters)
            if cursor.fetchone():
                return rows.filter(In(_OWN_NUMBER, matches))
    return rows.filter(id__in=Words.objects.filter(id__in=matches).values("trace"))


def tabulate(
    rows: QuerySet[M], words: Sequence[list[str]], places: Sequence[Within]
) -> tuple[Numbers, NDArray[np.bool_]]:
    """The rows' numbers, newest first, and by place, word and row whether it holds every stem.

    Rows that hold nothing may be left out.
    """
    with _keeping_to_the_index():
        matches = [_fetch(*_matching(asked, place)) for place in places for asked in words]
    if sum(map(len, matches)) <= _FEW:
        few = Words.objects.filter(id__in={int(each) for found in matches for each in found})
        rows = rows.filter(id__in=few.values("trace"))
    numbers = numbers_of(rows)
    holds = np.array([np.isin(numbers, found) for found in matches], bool)
    return numbers, holds.reshape(len(places), len(words), len(numbers))


def numbers_of(rows: QuerySet[M]) -> Numbers:
    """Newest first."""
    narrowed = rows.order_by("-id").annotate(indexed_as=_OWN_NUMBER).values("indexed_as")
    # With no condition to test, the rows themselves need not be read.
    every = Words.objects.order_by("-trace_id").values(indexed_as=F("id"))
    try:
        return _fetch(*(narrowed if rows.query.has_filters() else every).query.sql_with_params())
    except EmptyResultSet:
        return np.array([], np.int64)


def traces_by_number(numbers: Numbers) -> dict[int, str]:
    return dict(Words.objects.filter(id__in=numbers.tolist()).values_list("id", "trace"))


@contextmanager
def _keeping_to_the_index() -> Iterator[None]:
    if connection.vendor == "sqlite":
        yield
        return
    # For a common word PostgreSQL would pass over its index, or for want of memory check it, and
    # so parse every trace's words again. That takes a hundred times as long.
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET LOCAL enable_seqscan = off; SET LOCAL work_mem = '256MB'")
        yield


def _fetch(sql: str, parameters: Sequence[Any]) -> Numbers:
    """A query's one column. It comes as one text, as making a row of each number is far slower."""
    # Both keep the query's order, so long as the outer one does nothing but join the numbers.
    joined = "group_concat(n)" if connection.vendor == "sqlite" else "string_agg(n::text, ',')"
    with connection.cursor() as cursor:
        cursor.execute(f"WITH found (n) AS ({sql}) SELECT {joined} FROM found", parameters)
        return np.fromstring(cursor.fetchone()[0] or "", np.int64, sep=",")


def _matching(asked: list[str], within: Within) -> tuple[str, list[str]]:
    if connection.vendor == "sqlite":
        every = " AND ".join(f'"{stem}"' for stem in asked)
        said = f"{{message reply}}: ({every})"
        match = {"said": said, "anywhere": every, "context": f"({every}) NOT ({said})"}[within]
        return "SELECT rowid FROM audit_search WHERE audit_search MATCH %s", [match]
    said, every = (
        f"to_tsvector('simple', message || ' ' || reply{more}) @@ plainto_tsquery('simple', %s)"
        for more in ("", " || ' ' || context")
    )
    test = {"said": said, "anywhere": every, "context": f"{every} AND NOT {said}"}[within]
    return f"SELECT id FROM audit_words WHERE {test}", [" ".join(asked)] * test.count("%s")
