"""Whether thresholds that are calibrated on half of the hotels keep their recall on the rest.

The hotel questions are imported as checks, and each is scored and swept once. In each seeded split
the product's method chooses a floor and margin, and the sweep gives the other half's recall.
The method was chosen on other splits of these hotels and of the restaurants.

`python -m tests.benchmarks.faq --help` describes the files.
"""

import json
import random
from collections import defaultdict
from statistics import fmean

from assembly.items import ItemSource
from assembly.scoring import calibration
from assembly.scoring.calibration import Tally
from console.access.actors import SYSTEM
from console.encoders.models import Embedding
from console.encoders.tasks import embed
from console.profiles.services import ProfileSpec, create_profile
from console.tuning import checks
from console.tuning.calibrating import contest_of, with_cutoff
from console.tuning.importing import import_checks
from tests.benchmarks import faq, harness

FILES = ("faq_knowledge.jsonl", "faq_turns.jsonl")
RECALLS = (0.9, 0.95, 0.98)
# Ten splits' mean is itself uncertain by about a point, so a longer run stands beside it.
SPLITS, MORE_SPLITS = 10, 100
SOURCE = ItemSource.KNOWLEDGE
HEADING = ["Form", "Chosen recall", "Splits", "On the other half", "Least", "Most", "In interval"]


def main() -> None:
    folder = harness.data_folder(__doc__, *FILES)
    harness.install()
    faqs, messages = (
        [row for row in harness.read_lines(folder / name) if row["entity"].startswith("hotel")]
        for name in FILES
    )
    table = []
    for form, described in faq.FORMS.items():
        documents = faq.load(faq.in_form(faqs, form), form).documents
        stored = {each.row: (id, each.subject) for id, each in documents.items()}
        wanted = [
            {"message": message["text"], "subject": stored[gold][1], "include": stored[gold][0]}
            for message in messages
            for gold in message["gold"]
        ]
        hotels = tallied(form, wanted)
        for recall in RECALLS:
            trials = [held_out(hotels, split, recall) for split in range(MORE_SPLITS)]
            for splits in (SPLITS, MORE_SPLITS):
                kept, within = zip(*trials[:splits], strict=True)
                shares = (f"{share:.1%}" for share in (fmean(kept), min(kept), max(kept)))
                table.append([described, f"{recall:.0%}", splits, *shares, sum(within)])
    harness.print_table(HEADING, table)


def tallied(name: str, rows: list[dict[str, str]]) -> list[Tally]:
    """One for each hotel. Each check is prepared and swept once, whatever the number of splits."""
    profile = create_profile(SYSTEM, ProfileSpec(name=name))
    import_checks(SYSTEM, name, json.dumps(rows).encode())
    for job in Embedding.objects.all():
        embed(job.id)
    settings, held = profile.settings, checks.visible_checks(SYSTEM, profile)
    cases = [(group, case) for group, case in checks.turns(profile, settings, held) if case]
    contests = defaultdict(list)
    for group, case in cases:
        contests[group[0].subject.ref].append(contest_of(group, case, settings, SOURCE))
    limits = settings.relevance.limit, settings.relevance.topic_limit
    hotels = [calibration.sweep(contests[ref], *limits) for ref in sorted(contests)]

    point = calibration.suggest(hotels, 0.95).point
    settings, kept = with_cutoff(settings, SOURCE, floor=point.floor, margin=point.margin), 0
    for group, case in cases:
        shown = case.assemble(settings).kept
        kept += sum(any(checks.is_target(r.item, check.target) for r in shown) for check in group)
    print(f"{name}: of {point.of} checks, the sweep keeps {point.found} and the engine {kept}.")
    return hotels


def held_out(hotels: list[Tally], split: int, recall: float) -> tuple[float, bool]:
    """The other half's recall, and whether the interval shown holds it."""
    half = random.Random(split).sample(range(len(hotels)), len(hotels) // 2)
    # Where nothing reaches the recall, the nearest stands in, so no split is left out.
    point, (low, high) = calibration.suggest([hotels[at] for at in half], recall)
    rest = calibration.total([hotel for at, hotel in enumerate(hotels) if at not in half])
    cell = point.floor == calibration.FLOORS, point.margin == calibration.MARGINS
    kept = rest.found[cell].item() / rest.of
    return kept, low <= kept <= high


if __name__ == "__main__":
    main()
