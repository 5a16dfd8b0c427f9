"""The spans that a collector on loopback is sent."""

import subprocess
import sys
import time
from unittest.mock import patch

import openai
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from opentelemetry import trace

from console.common import jobs
from console.common.telemetry import otlp, spans
from console.turns.tasks import assemble
from contextdesk_client import Contextdesk
from tests.collector import CALLER, JOINING, TRACE, collecting
from tests.console.actions.cast import pause
from tests.console.gateway.callers import CALLERS, Chat
from tests.console.gateway.test_mcp import connected
from tests.provider import KEY, Raw
from tests.servers import environment, free_port
from tests.support import BOOKING, PROFILE, work

QUESTION = "Can I park a car?"
TURN, ASSEMBLE = "contextdesk.turn", "contextdesk.assemble"
QUEUED = {**JOINING, "Prefer": "respond-async"}


@pytest.fixture
def configure(monkeypatch):
    with collecting() as collector:

        def start(**more):
            for name, value in {"no_proxy": "127.0.0.1", **collector.variables, **more}.items():
                monkeypatch.setenv(name, value)
            spans.start()
            return collector

        yield start
        collector.answering.set()
        spans.finish()


@pytest.fixture
def collector(configure):
    return configure()


def ask(agent, headers=JOINING, said=QUESTION, status=None, **more):
    messages = [{"role": "user", "content": said}]
    body = {"profile": PROFILE, "subjects": [BOOKING], "messages": messages, **more}
    return agent.post("/turns", body, headers=headers, status=status)


def test_a_turn_joins_its_callers_trace_and_holds_no_text(cottages, agent, configure, marker):
    collector = configure(OTEL_EXPORTER_OTLP_HEADERS="Authorization=Basic%20abc")
    turn = ask(agent, said=f"{QUESTION} {marker}", conversation=marker)

    whole, assembling = collector.wait_for(2)
    assert (whole.name, whole.parent, whole.failed) == (TURN, CALLER, False)
    assert (assembling.name, assembling.parent) == (ASSEMBLE, whole.id)
    assert whole.attributes.items() >= {
        ("service.name", "contextdesk"),
        ("contextdesk.turn.id", turn["id"]),
        ("contextdesk.turn.url", f"http://testserver/traces/{turn['id']}"),
        ("contextdesk.turn.status", "ready"),
        ("contextdesk.profile", PROFILE),
        ("contextdesk.tokens.total", turn["tokens"]["total"]),
    }
    assert collector.headers["Authorization"] == "Basic abc"
    for private in (marker, "park", "BK-1", "arbour", agent.key):
        assert private.encode() not in collector.received


def test_spans_add_no_query(cottages, agent, configure):
    def queries():
        with CaptureQueriesContext(connection) as made:
            ask(agent, conversation="stay")
        return len(made)

    *_, without = (queries() for _ in range(3))
    configure()
    assert queries() == without


@pytest.mark.parametrize("headers", [{}, {"traceparent": "00-\xff-zz", "tracestate": "=,="}])
def test_with_no_trace_to_join_it_begins_one(cottages, admin, agent, configure, headers):
    collector = configure(OTEL_SERVICE_NAME="desk")
    pause(admin)
    ask(agent, headers)
    whole, assembling = collector.wait_for(2, trace=None)
    assert (whole.parent, assembling.trace) == ("", whole.trace)
    assert whole.attributes["contextdesk.notices"] == ["paused"]
    assert whole.attributes["service.name"] == "desk"


def test_a_trace_that_its_caller_does_not_sample_is_not_sent(cottages, agent, collector):
    ask(agent, {**QUEUED, "traceparent": f"00-{TRACE}-{CALLER}-00"})
    work()
    spans.finish()
    assert collector.spans == []


def test_a_failure_tells_only_its_kind(cottages, agent, collector, marker):
    ask(agent, task=marker, status=400)
    ask(agent, QUEUED)
    with patch("console.turns.run.gather", side_effect=RuntimeError(marker)):
        for _ in range(jobs.MOST_ATTEMPTS):
            work()

    refused, queued, failed = collector.wait_for(3)
    assert (refused.failed, refused.attributes["error.type"]) == (True, "invalid")
    assert (queued.failed, queued.attributes["contextdesk.turn.status"]) == (False, "queued")
    assert (failed.failed, failed.parent) == (True, queued.id)
    assert marker.encode() not in collector.received


def test_the_pickers_call_is_a_child_even_from_a_workers_other_thread(
    transactional_db, cottages, admin, agent, stand_in, collector
):
    stand_in.add()
    stand_in.reply = "[1]"
    relevance = {"picker": {"endpoint": "default", "when": "always"}}
    admin.patch(f"/profiles/{PROFILE}", {"version": 1, "settings": {"relevance": relevance}})
    assemble(ask(agent, QUEUED)["id"])

    whole, assembling, picking = collector.wait_for(3)
    assert (picking.name, picking.parent, assembling.parent) == ("chat small", whole.id, whole.id)


@pytest.mark.parametrize("kind", CALLERS)
def test_the_models_call_is_a_child_of_the_gateways_turn(desk, provider, collector, kind, marker):
    caller = CALLERS[kind](desk, **JOINING)
    for caller.streams in (False, True):
        provider.will([f"Yes, {marker}."])
        heard = caller.say(f"{QUESTION} {marker}")
        whole, _, call = collector.wait_for(3)
        collector.spans.clear()

        assert (whole.parent, call.name, call.parent) == (CALLER, "chat small", whole.id)
        assert (whole.failed, call.failed, call.ended <= whole.ended) == (False, False, True)
        assert whole.attributes["contextdesk.turn.url"].startswith(f"{desk.address}/traces/")
        assert call.attributes["gen_ai.usage.input_tokens"] > 0
        for name, value in {
            "gen_ai.operation.name": "chat",
            "gen_ai.provider.name": caller.kind,
            "gen_ai.request.model": "small",
            "gen_ai.usage.output_tokens": heard.output_tokens,
            "server.address": "127.0.0.1",
        }.items():
            assert call.attributes[name] == value
    assert marker.encode() not in collector.received
    assert KEY.encode() not in collector.received


def test_a_providers_error_is_not_quoted(desk, provider, collector, marker):
    provider.will(Raw(429, f'{{"error": {{"message": "{marker}"}}}}'))
    with pytest.raises(openai.RateLimitError):
        Chat(desk, **JOINING).say(QUESTION)
    whole, _, call = collector.wait_for(3)
    assert (whole.failed, call.attributes["error.type"]) == (True, "rate_limited")
    assert marker.encode() not in collector.received


def test_mcp_and_the_python_client_pass_the_trace_on(desk, collector):
    arguments = {"profile": PROFILE, "message": QUESTION, "subjects": [BOOKING]}
    connected(desk, lambda client: client.call_tool("get_context", arguments, meta=JOINING))
    sampled = trace.TraceFlags(trace.TraceFlags.SAMPLED)
    theirs = trace.SpanContext(int(TRACE, 16), int(CALLER, 16), False, sampled)
    with (
        trace.use_span(trace.NonRecordingSpan(theirs)),
        Contextdesk(desk.address, desk.agent.key) as api,
    ):
        api.turn(PROFILE, [{"role": "user", "content": QUESTION}], subjects=[BOOKING])
    assert [each.parent for each in collector.wait_for(4) if each.name == TURN] == [CALLER] * 2


def test_a_silent_collector_holds_up_no_turn_and_no_stop(cottages, agent, configure, monkeypatch):
    small = {"OTEL_BSP_MAX_QUEUE_SIZE": "2", "OTEL_BSP_MAX_EXPORT_BATCH_SIZE": "1"}
    collector = configure(OTEL_EXPORTER_OTLP_TIMEOUT="120", **small)
    monkeypatch.setattr(otlp, "_CLOSING_SECONDS", 0.05)
    collector.answering.clear()
    started = time.monotonic()
    ask(agent)
    collector.wait_for(1)
    assert [ask(agent)["status"] for _ in range(3)] == ["ready"] * 3
    spans.finish()
    assert (len(collector.spans), time.monotonic() - started < 25) == (1, True)


def test_an_outage_is_one_line_in_the_log(cottages, agent, collector, caplog):
    collector.status = 401
    for turns in (1, 2):
        ask(agent)
        collector.wait_for(2 * turns)
    spans.finish()
    assert ["took no spans" in line for line in caplog.messages] == [True]


@pytest.mark.parametrize(
    ("variables", "said"),
    [
        ({"OTEL_SDK_DISABLED": "TRUE"}, ""),
        ({"OTEL_TRACES_EXPORTER": "none"}, ""),
        ({"OTEL_EXPORTER_OTLP_PROTOCOL": "grpc"}, "http/protobuf"),
        ({"OTEL_BSP_MAX_QUEUE_SIZE": "-1"}, "cannot be used"),
    ],
)
def test_turns_go_on_with_spans_off_or_misconfigured(
    cottages, agent, configure, caplog, variables, said
):
    collector = configure(**variables)
    assert [ask(agent)["status"] for _ in range(2)] == ["ready"] * 2
    spans.finish()
    assert collector.spans == []
    assert [said in line for line in caplog.messages] == [True] * bool(said)


def test_variables_that_are_read_on_import_stop_neither_the_start_nor_mcp(tmp_path):
    starting = "import console.common.telemetry.spans as s; s.start(); import mcp.server.lowlevel"
    given = {"OTEL_PROPAGATORS": "xray", "OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT": "lots"}
    given["OTEL_EXPORTER_OTLP_ENDPOINT"] = f"http://127.0.0.1:{free_port()}"
    result = subprocess.run(
        [sys.executable, "-c", starting],
        env=environment(tmp_path, **given),
        capture_output=True,
        text=True,
    )
    assert (result.returncode, "not a whole number" in result.stderr) == (0, True)


def test_a_missing_library_is_named(configure, monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, otlp.__name__, None)
    configure()
    assert (spans.exported(), "“otel” extra" in caplog.text) == (False, True)
