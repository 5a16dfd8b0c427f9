"""Models that run in the install: known by their files, and used as those say."""

import json

import numpy as np
import pytest

from assembly.profile import DEFAULT_MODEL
from console.encoders import files, installed
from console.encoders.models import Vector
from tests.support import HARBOUR, PROFILE, seen, work

BINS = "The bins are collected on Tuesday."


def write(folder, name, content):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text(json.dumps(content))


def stored():
    return set(Vector.objects.values_list("model", flat=True))


def test_the_default_keeps_release_1s_mark_wherever_its_files_are(start_with, folder):
    usual, copied = installed.scorer(), start_with(folder=folder)
    assert usual.identity == copied.identity == DEFAULT_MODEL
    assert not copied.multilingual
    assert copied.embed_questions([BINS]).tobytes() == usual.embed_passages([BINS]).tobytes()


def test_other_files_under_the_same_name_have_everything_embedded_again(
    cottages, start_with, folder
):
    work()
    vocabulary = json.loads((folder / "tokenizer.json").read_text())
    vocabulary["normalizer"]["lowercase"] = False
    write(folder, "tokenizer.json", vocabulary)
    model = start_with(folder=folder)
    assert stored() == {DEFAULT_MODEL} != {model.identity}
    work()
    assert stored() == {model.identity}
    row = Vector.objects.get(text="Guaranteed spaces")
    assert bytes(row.data) == model.embed_passages([row.text]).tobytes()


@pytest.mark.parametrize(
    "pooling",
    [{"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, {"pooling_mode": "max"}],
    ids=["cls", "max"],
)
def test_pooling_follows_the_models_files(start_with, folder, pooling):
    usual = installed.scorer()
    write(folder, "1_Pooling/config.json", pooling)
    model = start_with(folder=folder)
    assert model.identity != usual.identity
    assert (model.embed_passages([BINS]) @ usual.embed_passages([BINS]).T).item() < 0.9


@pytest.mark.parametrize(
    ("name", "prompts", "question", "passage"),
    [
        ("intfloat/e5-small-v2", {"query": "", "document": ""}, "query: ", "passage: "),
        ("some/model", {"query": "Find: "}, "Find: ", ""),
    ],
)
def test_prefixes_follow_the_model(start_with, folder, name, prompts, question, passage):
    plain = installed.scorer().embed_passages([question + BINS, passage + BINS])
    write(folder, "config_sentence_transformers.json", {"prompts": prompts})
    model = start_with(name, folder)
    assert np.array_equal([*model.embed_questions([BINS]), *model.embed_passages([BINS])], plain)


def test_a_missing_extra_is_named_at_the_start_and_changes_no_profile(
    cottages, start_with, tmp_path, monkeypatch, capsys, admin
):
    monkeypatch.setattr(files, "find_spec", lambda name: None)
    (tmp_path / "model.safetensors").touch()
    assert start_with("some/model", tmp_path) is None
    assert "contextdesk[multilingual]" in capsys.readouterr().out
    extra, profile = admin.get("/status")["warnings"]
    assert ("“multilingual” extra" in extra, "BM25 stands in" in profile) == (True, True)
    assert admin.get(f"/profiles/{PROFILE}")["version"] == 1


@pytest.mark.multilingual
def test_the_multilingual_model_reads_german(cottages, start_with, settings, admin, agent):
    for text in (BINS, "Bleed the radiators with the brass key."):
        admin.post("/documents", {"subject": HARBOUR, "text": text})
    model = start_with(settings.MULTILINGUAL_MODEL)
    work()
    assert (model.multilingual, stored()) == (True, {model.identity})
    turn = agent.ask("An welchem Tag werden die Mülltonnen abgeholt?")
    assert (BINS in seen(turn), "radiators" in seen(turn), turn["notices"]) == (True, False, [])
    assert admin.get(f"/turns/{turn['id']}/trace")["scorer"] == settings.MULTILINGUAL_MODEL
