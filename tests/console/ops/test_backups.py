"""What `backup` and `restore` refuse, and that a refusal changes nothing."""

import json
import lzma
import re
import resource
import shutil
import sqlite3
import subprocess
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from console.ops.backups.archive import MANIFEST
from tests.forking import manage
from tests.servers import MANAGE, environment

ENTRIES = "tables/audit_entry.jsonl"
RELEASE_1 = Path(__file__).parents[2] / "releases/1/contextdesk.sqlite3.xz"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    manage(folder, "create_key", "first", "--role", "agent")
    assert manage(folder, "backup", folder / "backup").returncode == 0
    manage(folder, "create_key", "second", "--role", "agent")
    (folder / "secret_key").write_text("a later key")
    return folder


@pytest.fixture
def folder(original, tmp_path):
    """An install that has moved on since its backup."""
    return shutil.copytree(original, tmp_path / "data")


def contents(folder):
    with closing(sqlite3.connect(folder / "contextdesk.sqlite3")) as database:
        return list(database.iterdump()), (folder / "secret_key").read_text()


def key_names(folder):
    with closing(sqlite3.connect(folder / "contextdesk.sqlite3")) as database:
        return {name for (name,) in database.execute("SELECT name FROM access_apikey")}


def execute(folder, script):
    with closing(sqlite3.connect(folder / "contextdesk.sqlite3")) as database:
        database.executescript(script)


def rewrite(backup, change):
    with zipfile.ZipFile(backup) as file:
        members = {name: file.read(name).decode() for name in file.namelist()}
    members[MANIFEST] = json.loads(members[MANIFEST])
    change(members)
    members[MANIFEST] = json.dumps(members[MANIFEST])
    with zipfile.ZipFile(backup, "w") as file:
        for name, text in members.items():
            file.writestr(name, text)


def refusal(folder, *args, **settings):
    before = contents(folder)
    result = manage(folder, "restore", folder / "backup", *args, **settings)
    assert (result.returncode, result.stdout) == (1, "")
    assert "Traceback" not in result.stderr
    assert contents(folder) == before
    return result.stderr


def test_data_is_overwritten_only_when_told(folder):
    assert "Add --replace" in refusal(folder)

    assert manage(folder, "restore", folder / "backup", "--replace").returncode == 0

    assert key_names(folder) == {"first"}
    assert contents(folder)[1] == zipfile.Path(folder / "backup", "secret_key").read_text()


def test_going_back_drops_a_later_releases_tables_and_nobody_elses(folder):
    execute(
        folder,
        """CREATE TABLE later_thing (id); CREATE TABLE neighbour_thing (id);
        INSERT INTO django_migrations VALUES (9999, 'later', '0001', '2030-01-01')""",
    )

    assert manage(folder, "restore", folder / "backup", "--replace").returncode == 0

    dump = "".join(contents(folder)[0])
    assert "neighbour_thing" in dump
    assert "later_thing" not in dump


def test_another_django_projects_database_counts_as_holding_data(folder):
    for file in folder.glob("contextdesk.sqlite3*"):
        file.unlink()
    execute(
        folder,
        """PRAGMA journal_mode = WAL; CREATE TABLE auth_user (id);
        CREATE TABLE django_migrations (id, app, name, applied datetime);
        INSERT INTO django_migrations VALUES (1, 'shop', '0001', '2030-01-01 00:00:00')""",
    )

    assert "Add --replace" in refusal(folder)


def test_upgrading_again_after_going_back_to_release_1_says_what_to_do(tmp_path):
    (tmp_path / "contextdesk.sqlite3").write_bytes(lzma.decompress(RELEASE_1.read_bytes()))
    execute(tmp_path, "CREATE TABLE calendars_calendar (id)")
    keys = key_names(tmp_path)

    refused = manage(tmp_path, "create_key", "new", "--role", "agent")

    assert refused.returncode == 1
    assert "did not make: calendars_calendar." in refused.stderr
    for advised in re.findall(r"`contextdesk (.*?) now.zip`", refused.stderr):
        assert manage(tmp_path, *advised.split(), tmp_path / "now.zip").returncode == 0
    assert manage(tmp_path, "create_key", "new", "--role", "agent").returncode == 0
    assert key_names(tmp_path) == {*keys, "new"}


def test_another_secret_key_in_the_environment_is_refused(folder):
    other = {"CONTEXTDESK_SECRET_KEY": "abcde" * 10}

    assert "CONTEXTDESK_SECRET_KEY is not the key" in refusal(folder, "--replace", **other)


@pytest.mark.parametrize(("text", "complaint"), [("", "has 0 rows of"), ("[1]\n", "is damaged")])
def test_damage_found_half_way_leaves_the_old_data(folder, text, complaint):
    rewrite(folder / "backup", lambda members: members.update({ENTRIES: text}))

    assert complaint in refusal(folder, "--replace")


def test_an_altered_audit_log_is_restored_only_when_told(folder):
    def alter(members):
        members[ENTRIES] = members[ENTRIES].replace('"created"', '"retired"')

    rewrite(folder / "backup", alter)

    assert "Entry 1 was altered" in refusal(folder, "--replace")
    assert manage(folder, "restore", folder / "backup", "--replace", "--no-verify").returncode == 0


def test_a_backup_from_before_a_migration_is_migrated(folder, tmp_path):
    assert manage(folder, "migrate", "ops", "zero", "--skip-checks").returncode == 0
    assert manage(folder, "backup", folder / "backup").returncode == 0
    assert not zipfile.Path(folder / "backup", "tables/ops_install.jsonl").exists()

    assert manage(tmp_path / "new", "restore", folder / "backup").returncode == 0

    assert key_names(tmp_path / "new") == {"first", "second"}
    assert any("ops_install" in line for line in contents(tmp_path / "new")[0])


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (lambda members: members[MANIFEST].update(format=2), "has format 2"),
        (lambda members: members[MANIFEST]["migrations"].append(["ops", "9999"]), "later release"),
        (lambda members: members[MANIFEST]["tables"].pop("audit_entry"), "tables are not"),
        (lambda members: members[MANIFEST].clear(), "is damaged"),
        (lambda members: members.pop("secret_key"), "is damaged"),
    ],
)
def test_a_backup_that_this_release_cannot_read_is_named(folder, change, complaint):
    rewrite(folder / "backup", change)

    with pytest.raises(CommandError, match=complaint):
        call_command("restore", folder / "backup")


def test_a_file_that_is_missing_or_cut_short_is_named(folder):
    (folder / "backup").write_bytes((folder / "backup").read_bytes()[:-100])

    with pytest.raises(CommandError, match="is damaged, or is not a Contextdesk backup"):
        call_command("restore", folder / "backup")
    with pytest.raises(CommandError, match="No such file"):
        call_command("restore", folder / "nothing")


def test_backup_replaces_nothing_but_a_backup(db, folder):
    with pytest.raises(CommandError, match="is not a backup"):
        call_command("backup", folder / "contextdesk.sqlite3")


def test_the_wrong_data_folder_does_not_make_an_empty_backup(tmp_path):
    result = manage(tmp_path, "backup", tmp_path / "backup")

    assert (result.returncode, (tmp_path / "backup").exists()) == (1, False)
    assert "is empty" in result.stderr


def test_a_backup_that_runs_out_of_room_leaves_the_last_one(folder):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192))

    last = (folder / "backup").read_bytes()
    # While it is open, SQLite's shared memory file is already there at its full size.
    with closing(sqlite3.connect(folder / "contextdesk.sqlite3")) as database:
        database.execute("SELECT * FROM audit_head")
        result = subprocess.run(
            [*MANAGE, "backup", folder / "backup"],
            env=environment(folder, PYTHONDONTWRITEBYTECODE=1),
            preexec_fn=limit,
            capture_output=True,
            text=True,
        )

    assert result.returncode == 1
    assert result.stderr.endswith("File too large.\n")
    assert [path.read_bytes() for path in folder.glob("*backup*")] == [last]
