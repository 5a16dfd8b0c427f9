"""An embeddings endpoint as the scorer: here a stand-in on loopback."""

from functools import partial

import pytest
from django.db import connection

from console.encoders import installed, remote_scorer
from console.encoders.models import Embedding, Vector
from console.llm import wire
from tests.servers import eventually
from tests.stand_in_model import bag_of_words
from tests.support import BOOKING, HARBOUR, PROFILE, seen, work

NAME = "endpoint:embedder"
BINS, BOILER = "The bins are collected on Tuesday.", "Bleed the radiators with the brass key."
QUESTION = "When are the bins collected?"


@pytest.fixture
def server(cottages, admin, stand_in, start_with):
    for text in (BINS, BOILER):
        admin.post("/documents", {"subject": HARBOUR, "text": text})
    stand_in.add("embedder")
    start_with(NAME)
    work()
    return stand_in


def sent(server):
    return [text for each in server.asked for text in each.body["input"]]


def outcome(admin, turn):
    """Who scored it, and whether it says that it is degraded. It must have its answer."""
    assert (BINS in seen(turn), BOILER in seen(turn)) == (True, False)
    degraded = any(notice["kind"] == "degraded" for notice in turn["notices"])
    return admin.get(f"/turns/{turn['id']}/trace")["scorer"], degraded


def stored():
    return {(row.model, len(row.data)) for row in Vector.objects.all()}


def test_texts_go_in_batches_and_a_turn_makes_one_call(server, admin, agent):
    assert max(len(each.body["input"]) for each in server.asked) == 32
    assert stored() == {(installed.scorer().identity, 256 * 4)}
    server.asked.clear()
    assert outcome(admin, agent.ask(QUESTION)) == (NAME, False)
    assert len(server.asked) == 1


def test_only_what_was_not_lately_asked_is_embedded(server, admin, agent):
    agent.ask(QUESTION)
    server.asked.clear()
    assert outcome(admin, agent.ask(QUESTION)) == (NAME, False)
    assert outcome(admin, agent.ask(f"Sorry. {QUESTION}")) == (NAME, False)
    assert sent(server) == [f"Sorry. {QUESTION}", "Sorry."]


def test_an_erasure_forgets_what_was_lately_asked(server, admin, agent):
    admin.post("/subjects", {"ref": "guest:g-1", "name": "A guest"})
    agent.ask(QUESTION)
    admin.post("/subjects/guest:g-1/erase", {"confirm": "guest:g-1"})
    server.asked.clear()
    agent.ask(QUESTION)
    assert QUESTION in sent(server)


@pytest.mark.parametrize("fault", [{"delay": 30}, {"status": 503}, {"rubbish": "{}"}], ids=str)
def test_only_one_turn_waits_for_a_failing_endpoint(server, admin, agent, monkeypatch, fault):
    vars(server).update(fault, asked=[])
    with monkeypatch.context() as patch:
        patch.setattr(remote_scorer, "TURN_SECONDS", 0.3 if server.delay else 30)
        assert [outcome(admin, agent.ask(QUESTION)) for _ in range(3)] == [("bm25", True)] * 3
    status = admin.get("/status")
    assert (status["scorer"], f"{NAME} cannot be used" in status["warnings"][0]) == ("bm25", True)
    assert len(server.asked) == 1

    vars(server).update(delay=0, status=200, rubbish=None)
    monkeypatch.setattr(remote_scorer, "REST_SECONDS", 0.05)
    eventually(installed.scorer)
    assert outcome(admin, agent.ask(QUESTION)) == (NAME, False)


def test_a_worker_keeps_trying_for_as_long_as_the_endpoint_is_down(server, admin):
    server.status = 503
    admin.post("/documents", {"subject": HARBOUR, "text": "Logs are in the shed."})
    for _ in range(5):
        work()
        assert Embedding.objects.filter(due_at__isnull=False).count() == 1
    server.status = 200
    work()
    assert (len(stored()), Embedding.objects.filter(due_at__isnull=False).count()) == (1, 0)


@pytest.mark.parametrize("change", ["model", "url", "behind the name"])
def test_another_model_never_meets_the_old_vectors(server, admin, agent, change):
    agent.ask(QUESTION)
    before, server.embed = stored(), partial(bag_of_words, width=300)
    if change == "behind the name":
        assert outcome(admin, agent.ask(QUESTION)) == (NAME, False)
        assert outcome(admin, agent.ask("Are the bins collected?")) == ("bm25", True)
    else:
        # The same width, so only the scores could show a mixture.
        server.embed = lambda text: bag_of_words(text)[::-1]
        values = {"model": "large", "url": f"{server.address}/other/v1"}
        admin.patch("/endpoints/embedder", {"version": 1, change: values[change]})
    turn = agent.ask(BINS)
    assert max(record["score"] or 0 for record in admin.records(turn).values()) == 1
    assert admin.get(f"/turns/{turn['id']}/trace")["scorer"] == NAME
    work()
    assert len(stored()) == 1
    assert stored().isdisjoint(before)


def test_thresholds_set_for_the_endpoints_earlier_model_are_warned_of(server, admin):
    def publish(version):
        settings = {"model": f"m{version}"}
        admin.patch(f"/profiles/{PROFILE}", {"version": version, "settings": settings})

    publish(2)
    admin.patch("/endpoints/embedder", {"version": 1, "key": "sk-another"})
    assert admin.get("/status")["warnings"] == []
    admin.patch("/endpoints/embedder", {"version": 2, "model": "large"})
    [warning] = admin.get("/status")["warnings"]
    assert f"{NAME} had another model, small. Calibrate it." in warning
    publish(3)
    assert admin.get("/status")["warnings"] == []


def test_a_new_key_embeds_nothing_again(server, admin):
    server.asked.clear()
    admin.patch("/endpoints/embedder", {"version": 1, "key": "sk-another"})
    work()
    assert sent(server) == ["ready"]


def test_an_endpoint_that_is_not_there_yet_is_asked_for(cottages, stand_in, start_with, admin):
    start_with(NAME)
    work()
    status = admin.get("/status")
    assert (status["pending_jobs"], "Add an endpoint named" in status["warnings"][0]) == (0, True)
    stand_in.add("embedder", model="e5-small")
    work()
    assert "passage: Guaranteed spaces" in sent(stand_in)


def test_no_secret_is_sent(cottages, admin, agent, stand_in, start_with):
    password = "Harbour Cottage zqkittiwake. Second half"
    admin.post("/fields", {"key": "wifi.password", "sensitivity": "secret"})
    admin.put(f"/subjects/{HARBOUR}/facts/wifi.password", {"value": password})
    quoting = f"Type X0482Q at the door. The password is {password}"
    admin.post("/documents", {"subject": HARBOUR, "text": quoting})
    for sensitivity in ("secret", "internal"):
        private = {"title": "Spare key", "text": "Under the gnome.", "sensitivity": sensitivity}
        admin.post("/documents", {"subject": HARBOUR, **private})
    headed = {"text": "# The gnome\n\nLift it.", "sensitivity": "secret"}
    admin.post("/documents", {"subject": HARBOUR, **headed})
    work()
    stand_in.add("embedder")
    start_with(NAME)
    admin.post(f"/subjects/{HARBOUR}/events", {"text": f"A caller said: {quoting}"})
    work()
    agent.ask(f"Is this right? {quoting}", retrieved=[{"text": f"I read: {quoting}"}])
    everything = " ".join(sent(stand_in)).lower()
    assert all(each in everything for each in ("at the door", "a caller", "i read", "spare key"))
    assert not [each for each in ("0482", "zqkittiwake", "half", "gnome") if each in everything]


@pytest.mark.sqlite_only
def test_it_is_never_called_in_a_transaction(transactional_db, server, admin, agent, monkeypatch):
    inside, post = [], wire.post

    def watched(*arguments):
        inside.append(connection.connection.in_transaction or connection.in_atomic_block)
        return post(*arguments)

    monkeypatch.setattr(wire, "post", watched)
    turn = {
        "profile": PROFILE,
        "subjects": [BOOKING],
        "messages": [{"role": "user", "content": "Hi"}],
    }
    id = agent.post("/turns", turn, headers={"Idempotency-Key": "once"})["id"]
    for text in ("They have a dog.", "They have two dogs."):
        agent.post("/proposals", {"subject": BOOKING, "text": text, "turn": id})
    admin.patch("/endpoints/embedder", {"version": 1, "model": "large"})
    admin.patch(f"/profiles/{PROFILE}", {"version": 2, "settings": {"model": "m"}})
    work()
    assert set(inside) == {False}
