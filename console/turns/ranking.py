"""Ordering turns by how well they match some words. `finding` decides what a guess may find.

The index is read once for each word and place, and the turns once. The rest is arithmetic on a
table that says, for each word and place, whether each turn holds it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from django.db.models import QuerySet
from numpy.typing import NDArray

from audit import search
from console.turns.finding import Search, guessed, narrow
from console.turns.models import Turn

# How many of the newest turns each word brings to be ranked.
MOST_RANKED = 1000
_PLACES: tuple[search.Within, ...] = ("said", "anywhere")
# A word that was said is in both places, so it counts three times one that was only given.
_WEIGHTS = (2, 1)


class Match(NamedTuple):
    id: str
    # The typed words that the turn holds only in its context, and those that it lacks.
    given: list[str]
    lacking: list[str]


@dataclass(frozen=True)
class Ranking:
    words: list[str]
    # The turns' numbers in the index, best first.
    numbers: search.Numbers
    # By place, word and rank, whether that turn holds that word there.
    holds: NDArray[np.bool_]
    # Whether older turns that hold only some of the words were passed over.
    partial: bool

    @property
    def ranks(self) -> range:
        return range(len(self.numbers))

    def at(self, ranks: Sequence[int]) -> Iterator[Match]:
        """Any turn that has been erased meanwhile is left out."""
        ids, words = search.traces_by_number(self.numbers[ranks]), np.array(self.words)
        for rank in ranks:
            if id := ids.get(self.numbers[rank]):
                said, held = self.holds[:, :, rank]
                yield Match(id, words[held & ~said].tolist(), words[~held].tolist())


def rank(turns: QuerySet[Turn], given: Search) -> Ranking:
    """By the words that each turn holds, then by their rarity, then the newest first."""
    turns, words = narrow(turns, given.model_copy(update={"q": ""})), search.words_asked(given.q)
    stems = [search.asked_in(word) for word in words]
    numbers, holds = search.tabulate(turns, stems, _PLACES)
    for secret, masking in guessed({*search.stems(given.q)}.union(*stems)):
        hidden = search.numbers_of(search.holding(turns.filter(masking), secret, "anywhere"))
        guessing = [not {*secret}.isdisjoint(its) for its in stems]
        holds &= ~np.outer(guessing, np.isin(numbers, hidden))

    partial = bool((holds.sum(axis=2) >= MOST_RANKED).any())
    # Each word brings its newest turns. So do all together, to reach further if each is common.
    brought = np.zeros(len(numbers), bool)
    for place in holds:
        for holders in (*place, place.all(axis=0)):
            brought[np.flatnonzero(holders)[:MOST_RANKED]] = True
    numbers, holds = numbers[brought], holds[:, :, brought]

    scores = np.dot(_WEIGHTS, holds.sum(axis=1))
    rarity = np.tensordot(MOST_RANKED // holds.sum(axis=2).clip(min=1), holds)
    # The sort is stable, so equals stay newest first.
    best = np.lexsort((-rarity, -scores))
    return Ranking(words, numbers[best], holds[:, :, best], partial)
