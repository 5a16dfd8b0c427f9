"""The vectors of the questions that a process has lately been asked.

Every call of a tool loop scores the same message again, and so do recall and a preview.
"""

from collections.abc import Sequence

import numpy as np

from console.common.cache import NO_SUBJECT, cached
from console.encoders.scorers import Scorer, Vectors

_MOST_KEPT = 128


def vectors_of(questions: Sequence[str], model: Scorer) -> Vectors:
    # In the one cache, so that an erasure drops these words too.
    kept: dict[str, Vectors] = cached(("questions", model.identity), dict, NO_SUBJECT)
    found = {text: vector for text in questions if (vector := kept.get(text)) is not None}
    if new := [text for text in dict.fromkeys(questions) if text not in found]:
        found.update(zip(new, model.embed_questions(new), strict=True))
        if len(kept) > _MOST_KEPT:
            kept.clear()
        kept.update(found)
    return np.array([found[text] for text in questions])
