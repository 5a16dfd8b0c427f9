"""`serve --demo` from the wheel, the docs' commands, and stopping `serve`.

Starts are slow, so each proves all that it can.
"""

import json
import os
import re
import signal
import subprocess
from contextlib import contextmanager
from functools import partial

import httpx
import pytest
from playwright.sync_api import expect

from tests import servers
from tests.browser.conftest import browser, new_page  # noqa: F401
from tests.client.model import stand_in
from tests.console.ops import installed, live
from tests.provider import KEY, Provider, in_a_thread
from tests.servers import ONE_WEB_PROCESS, eventually, serving
from tests.support import seen


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """While it lasts, every command is the installed one, run from outside the checkout."""
    folder = tmp_path_factory.mktemp("newcomer")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.delenv("PYTHONPATH", raising=False)
        patch.setattr(servers, "MANAGE", [installed.install_the_wheel(folder) / "contextdesk"])
        with serving(folder / ".demo", "--demo", **ONE_WEB_PROCESS) as server:
            yield server


def run_the_commands_of(page, server, **variables):
    script, targets = installed.script_of(page)
    # They build an environment from the network. CI's own run covers that.
    makefile = (installed.CHECKOUT / "Makefile").read_text()
    assert targets <= set(re.findall(r"^(\w+):", makefile, re.MULTILINE))
    run = subprocess.run(
        ["bash", "-euc", script.replace("http://127.0.0.1:8000", server.url)],
        env=servers.environment(server.folder, **installed.OFFLINE_PIP, **variables),
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr
    return run.stdout


def test_the_wheel_serves_its_own_code_pages_and_styles(server):
    code = "import assembly, audit, console; print(assembly, audit, console)"
    places = subprocess.check_output([".venv/bin/python", "-c", code], text=True)
    assert places.count(str(server.folder.parent)) == 3
    packs = server.folder.parent.glob(".venv/**/console/packs/built_in/*.yaml")
    assert {each.stem for each in packs} == {"holiday-lets", "customer-support"}
    for path in ("/reference", "/static/css/reference.css", "/api/v1/schema"):
        assert httpx.get(server.url + path, trust_env=False, timeout=60).status_code == 200


def test_the_readmes_commands_work(server):
    key = re.search(r"Bearer (\S+)'", server.output)[1]
    assert "Guaranteed spaces" in seen(
        json.loads(run_the_commands_of("README.md", server, KEY=key))
    )


def test_the_quick_starts_commands_work(server):
    with stand_in() as model:
        model.calls = [None, None, None, ("renew_loan", {"weeks": 2})]
        printed = run_the_commands_of("docs/quickstart.md", server, **model.environment)

    through_the_gateway, direct = map(json.dumps, model.received[1:3])
    assert all("Never guarantee a second space." in each for each in (through_the_gateway, direct))
    assert "boiler" not in direct.lower()
    assert "Promised spaces: 1\npromise_parking: denied." in printed
    assert "Renewing loan:1001 for 2 weeks" in printed


def run_the_printed_call(server):
    call = re.search(r"curl .*", server.output)[0]
    return json.loads(subprocess.run(call, shell=True, capture_output=True, check=True).stdout)


def test_the_printed_curl_call_works_as_printed(server):
    request = seen(run_the_printed_call(server)).lower()

    assert "never guarantee a second" in request
    assert "boiler" not in request


def test_the_printed_link_signs_in(server):
    link = re.search(r"Sign in.*\n\s+(\S+)", server.output)[1]

    with httpx.Client(follow_redirects=True, trust_env=False) as client:
        page = run_the_printed_call(server)["url"]
        assert client.get(page).url != page
        client.get(link)
        answer = client.get(page)

    assert (answer.status_code, answer.url) == (200, page)


def ask_about_a_second_car(page):
    page.get_by_role("link", name="Playground", exact=True).click()
    page.get_by_label("Profile").select_option("guest-messaging")
    page.get_by_label("Subject").select_option("booking:BK-48213")
    page.get_by_label("Message").fill("Can I park a second car?")
    page.get_by_role("button", name="Assemble").click()
    return page.locator("#request")


def test_the_demo_shows_the_right_context_and_why_and_old_traces_stand(server, new_page):  # noqa: F811
    page = new_page(server.url)
    page.goto(re.search(r"http\S+/demo/\S+", server.output)[0])

    request = ask_about_a_second_car(page)
    for wanted in ('Guaranteed spaces: "1"', "Bay 14", 'Booking reference: "BK-48213"'):
        expect(request).to_contain_text(wanted)
    expect(request).to_contain_text("Never guarantee a second space.")
    expect(request).not_to_contain_text(re.compile("password|boiler", re.IGNORECASE))

    page.get_by_role("link", name="See why").click()
    nearest = page.locator(".candidate", has_text="Guaranteed spaces: 2")
    expect(nearest).to_contain_text("host is more trusted")
    old_trace, left_out = page.url, ""
    rest = page.get_by_role("link", name="See all").get_attribute("href")
    for number in (1, 2):
        page.goto(f"{rest}?page={number}")
        left_out += "\n".join(
            " ".join(t.split()) for t in page.locator(".candidate").all_inner_texts()
        )
    assert re.search("Boiler notes:.*Scored .* needs", left_out)
    assert re.search("Wi-Fi password: ••••••.*a secret needs", left_out)

    page.get_by_role("link", name="Facts", exact=True).click()
    page.get_by_role("link", name="Harbour Cottage").click()
    page.get_by_label("More for Guaranteed spaces").click()
    page.locator("[name=value]").fill("3")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved Guaranteed spaces")).to_be_visible()

    expect(ask_about_a_second_car(page)).to_contain_text('Guaranteed spaces: "3"')
    page.goto(old_trace)
    expect(page.locator(".item summary", has_text="Guaranteed spaces:")).to_contain_text(": 1")


def test_the_demo_has_an_early_check_in_that_the_cleaner_stopped(server, new_page):  # noqa: F811
    page = new_page(server.url)
    page.goto(re.search(r"http\S+/demo/\S+", server.output)[0])
    page.goto("/review")
    page.get_by_role("link", name="Agree early check in (at: 13:00)").click()
    expect(page.get_by_label("What changed")).to_have_text(
        "Cleaning finished by changed, by cleaner Before 12:30 After 15:00"
    )


def test_a_disputed_answer_leads_to_its_fact_and_to_who_was_told(server, new_page):  # noqa: F811
    page = new_page(server.url)
    page.goto(re.search(r"http\S+/demo/\S+", server.output)[0])
    page.goto("/traces")
    page.get_by_label("Words, or a context hash").fill("two parking spaces")
    page.keyboard.press("Enter")
    page.wait_for_url("**/traces?q=*")

    page.get_by_role("link", name="We are bringing two cars").click()
    wrong = page.locator("#matches .item", has_text="Guaranteed spaces: 2")
    expect(wrong).to_contain_text("by ops")

    trace = page.url
    wrong.get_by_role("link", name="Fix it").click()
    page.locator("[name=value]").fill("1")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved Guaranteed spaces")).to_be_visible()

    page.goto(trace)
    expect(wrong).to_contain_text("Changed since")
    wrong.get_by_role("link", name="Who was given it").click()
    told = page.get_by_label("Conversations").locator("b")
    expect(told).to_have_text(["enquiry-quay", "cars-48208"])


def test_a_comparison_leads_with_the_changed_fact_and_the_dropped_item(server, new_page):  # noqa: F811
    page = new_page(server.url)
    page.goto(re.search(r"http\S+/demo/\S+", server.output)[0])
    page.goto("/traces?conversation=leaving-48225")
    page.get_by_role("link", name="What time is check-out?").first.click()
    expect(page.get_by_text("What the model saw")).to_be_visible()

    page.keyboard.press("p")

    rows = page.locator("li.diff-row")
    expect(rows.nth(0).locator("del, ins")).to_have_text(["11:00", "10:00"])
    expect(rows.nth(1)).to_contain_text("The cleaner is coming early")
    expect(page.locator(".diff-group > summary")).to_contain_text(
        ["Changed 1", "No longer shown 1", "Messages that joined it 2"]
    )


@contextmanager
def a_held_stream(api):
    provider = Provider()
    provider.pause_at = "Ready"
    with in_a_thread(provider) as upstream:
        api.post("/endpoints", {"name": "held", "url": f"{upstream}/v1", "key": KEY})
        api.post("/profiles", {"name": "held", "settings": {"gateway": {"endpoint": "held"}}})
        body = {"model": "small", "stream": True, "messages": [{"role": "user", "content": "Hi"}]}
        url, key = f"{api.url}/gateway/held/v1/chat/completions", {"x-api-key": api.key}
        with httpx.stream("POST", url, json=body, headers=key, trust_env=False, timeout=60) as got:
            yield lambda: provider.resume.set() or list(got.iter_lines())


def test_the_demo_starts_again_and_sigterm_stops_it_quietly_once_its_streams_end(server):
    turn = run_the_printed_call(server)

    with serving(server.folder, "--demo", **ONE_WEB_PROCESS) as again:
        assert "Building the demo" not in again.output
        assert run_the_printed_call(again)["status"] == "ready"
        api = live.Remote(again)
        assert api.get(f"/turns/{turn['id']}")["status"] == "ready"

        with a_held_stream(api) as rest_of_it:
            family, before = live.descendants(again.pid), again.output
            again.process.terminate()
            eventually(lambda: not live.child(again, live.LIVE_WORKER))
            assert "data: [DONE]" in rest_of_it()

        assert again.process.wait(60) == 0
        assert len(family) >= 5
        assert not live.living(family)
        assert again.output == before


def test_a_plain_start_names_the_demo_outlives_a_hang_up_and_ctrl_c_is_quiet(server, request):
    # As nohup does.
    request.addfinalizer(partial(signal.signal, signal.SIGHUP, signal.getsignal(signal.SIGHUP)))
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    with serving(server.folder, **ONE_WEB_PROCESS) as plain:
        os.killpg(plain.pid, signal.SIGHUP)
        assert "first admin" not in plain.output
        assert "This folder holds the demo" in plain.output
        first = live.child(plain, live.LIVE_WORKER)
        os.kill(first, signal.SIGKILL)
        eventually(lambda: live.child(plain, live.LIVE_WORKER) not in (first, None))
        family, before = live.descendants(plain.pid), plain.output

        # While that child is still loading.
        os.killpg(plain.pid, signal.SIGINT)

        assert plain.process.wait(60) == 0
        assert not live.living(family)
        assert plain.output == before
