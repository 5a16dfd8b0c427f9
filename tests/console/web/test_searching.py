"""Every search box: the best match comes first, whatever its case and accents."""

from importlib import import_module
from urllib.parse import urlencode

import pytest
from bs4 import BeautifulSoup
from django.apps import apps
from django.db import connection
from django.test.utils import CaptureQueriesContext

from audit import search
from audit.models import Words
from console.facts.models import Secret
from console.turns import ranking
from tests.support import BOOKING, GULL, HARBOUR, Api, work

pytestmark = pytest.mark.usefixtures("cottages")


def listed(viewer, path, words, **filters):
    work()
    page = BeautifulSoup(viewer.read(f"{path}?{urlencode({'q': words, **filters})}"), "html.parser")
    return [each.text for each in page.select("main [data-row] b")]


@pytest.mark.parametrize("most", [1, 1000], ids=["common", "rare"])
def test_traces_that_hold_most_of_the_words_come_first(agent, person, monkeypatch, most):
    monkeypatch.setattr(ranking, "MOST_RANKED", most)
    disputed = agent.ask("Can I bring a car?")["id"]
    agent.post(f"/turns/{disputed}/outcome", {"reply": "You have 2 parking spaces."})
    for text in ("Who told you?", "Is there space to park?"):
        agent.ask(text, GULL)
    viewer = person("viewer")
    found = listed(viewer, "/traces", "it told me two parking spaces")
    assert found == ["Can I bring a car?", "Is there space to park?", "Who told you?"]
    page = viewer.read("/traces?q=told+two+parking+spaces")
    assert "Without: told<" in page
    assert ("A word here is common" in page) == (most == 1)


def test_an_older_turn_is_credited_with_a_common_word_that_it_said(agent, person, monkeypatch):
    monkeypatch.setattr(ranking, "MOST_RANKED", 1)
    for text in ("Is there a guarantee?", "Can I park?", "Can I bring a car?"):
        agent.ask(text)
    viewer = person("viewer")
    found = listed(viewer, "/traces", "guarantee")
    assert found == ["Is there a guarantee?", "Can I bring a car?"]
    page = viewer.read("/traces?q=guarantee")
    assert page.count("In its context: guarantee<") == 1
    assert "Without:" not in page


@pytest.mark.parametrize("few", [0, 5000], ids=["common", "rare"])
def test_turns_that_are_filtered_out_take_no_place_among_the_ranked(
    agent, person, monkeypatch, few
):
    monkeypatch.setattr(search, "_FEW", few)
    monkeypatch.setattr(ranking, "MOST_RANKED", 1)
    agent.ask("Zebras at Gull?", GULL)
    agent.ask("Zebras at Harbour?")
    viewer = person("viewer")
    assert listed(viewer, "/traces", "zebra") == ["Zebras at Harbour?"]
    assert listed(viewer, "/traces", "zebra", subject=GULL) == ["Zebras at Gull?"]
    assert listed(viewer, "/traces", "zebra", subject="no:such") == []
    for limit, turn in ((GULL, "Zebras at Gull?"), ("all", "Zebras at Harbour?")):
        limited = person("viewer", name=limit.replace(":", "-"), subjects=[limit])
        assert listed(limited, "/traces", "zebra") == [turn]


def test_each_word_costs_only_a_reading_of_the_index_for_each_place(agent, person, monkeypatch):
    monkeypatch.setattr(ranking, "MOST_RANKED", 1)
    agent.ask("Zebras, lions, tigers or bears?")
    viewer, counts = person("viewer"), []
    assert listed(viewer, "/traces", "zebra")
    for words in ("zebra", "zebra+lion+tiger+bear"):
        with CaptureQueriesContext(connection) as queries:
            viewer.read(f"/traces?q={words}")
        counts.append(len(queries))
    assert counts[1] - counts[0] == 3 * 2


def test_the_filters_menus_keep_what_was_chosen(person):
    page = BeautifulSoup(person("viewer").read(f"/traces?subject={GULL}&flag=bad"), "html.parser")
    chosen = {each.parent["name"]: each["value"] for each in page.select("main option[selected]")}
    assert (chosen["subject"], chosen["flag"], chosen["status"]) == (GULL, "bad", "")


def test_a_refused_search_says_why_and_not_that_nothing_matches(person):
    viewer = person("viewer")
    for query, why in (("x" * 501, "at most 500 characters"), ("zebra&status=no", "valid choice")):
        page = viewer.get(f"/traces?q={query}").text
        assert why in page
        assert "No turn matches" not in page


def test_a_right_guess_at_a_secret_finds_no_more_and_no_less_than_a_wrong_one(admin, agent, person):
    admin.set(HARBOUR, "wifi.status", "blue heron", version=1)
    agent.ask("Is the internet down? Is the door X0482Q?")
    viewer = person("viewer")
    assert listed(viewer, "/traces", "blue heron")
    admin.patch("/fields/wifi.status", {"sensitivity": "secret", "version": 1})
    for right, wrong in (("X0482Q", "X0483Q"), ("blue heron", "red kites")):
        assert listed(viewer, "/traces", right) == []
        pages = (viewer.read(f"/traces?q=door+{guess}") for guess in (right, wrong))
        for page, guess in zip(pages, (right, wrong), strict=True):
            assert f"Without: {guess.replace(' ', ', ')}<" in page


def test_a_turn_that_was_given_a_secret_before_it_was_one_is_not_found_by_it(admin, agent, person):
    agent.ask("Is it a blue heron?", GULL)
    admin.post("/documents", {"subject": "all", "text": "The spare key is under the blue heron."})
    agent.ask("Where is the spare key?", GULL)
    viewer = person("viewer")
    assert len(listed(viewer, "/traces", "blue heron")) == 2
    admin.set(HARBOUR, "access.door_code", "blue heron", version=1)
    assert listed(viewer, "/traces", "blue heron") == ["Is it a blue heron?"]


def test_case_and_accents_are_ignored_in_every_search(admin, agent, person):
    names = {"Café": "CAFÉ", "Łódź": "lodz", "Straße": "STRASSE", "Σοφία": "ΣΟΦΙΑ", "Zoe": "zoë"}
    names |= {"Cre\u0300me": "CRÈME", "Дом": "ДОМ"}
    for number, name in enumerate(names):
        Api.with_key("operator", name=name).post("/subjects", {"ref": f"a:{number}", "name": name})
        admin.post("/fields", {"key": f"a.b{number}", "label": f"{name} hours"})
        admin.post("/memories", {"subject": BOOKING, "text": f"Likes {name}"})
    agent.ask(" ".join(names), GULL)
    viewer = person("viewer")
    for name, typed in names.items():
        assert listed(viewer, "/search", typed) == [name, f"{name} hours"]
        assert len(listed(viewer, "/traces", typed)) == 1
        assert [m["text"] for m in admin.get(f"/memories?q={typed}")["results"]] == [
            f"Likes {name}"
        ]
        assert viewer.read(f"/audit?who={typed}").count("data-row") == 1


def test_the_closest_name_comes_first_and_nothing_typed_is_a_pattern(admin, person):
    names = ["Bay", "Bay View", "A Bay", "A Baywatch", "A Bombay"]
    for number, name in enumerate(names):
        admin.post("/subjects", {"ref": f"a:{number}", "name": name})
    viewer = person("viewer")
    assert listed(viewer, "/search", "bay") == names
    assert listed(viewer, "/search", "gulls") == listed(viewer, "/search", "GULL’S") != []
    for odd in (
        ".*",
        "(",
        "[a-z]",
        "\\",
        "^",
        "b{2}",
        "%",
        "\u0301",
        "a&&b~~",
        "ﷺ" * 3,
        "s" * 99,
    ):
        assert listed(viewer, "/search", odd) == []


def test_what_was_indexed_with_a_struck_letter_is_found_after_the_upgrade(admin, agent, person):
    admin.set(HARBOUR, "access.door_code", "Søren", version=1)
    agent.ask("Is it near Łódź?", GULL)
    work()
    Words.objects.update(message="near łodz")
    Secret.objects.filter(literal="Søren").update(stem="søren")
    import_module("console.facts.migrations.0004_plainer_stems").fold_stems(apps, None)
    assert listed(person("viewer"), "/traces", "Łódź") == ["Is it near Łódź?"]
    assert Secret.objects.get(literal="Søren").stem == "soren"
