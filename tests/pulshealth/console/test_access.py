"""Every console route, by GET and POST, as each kind of visitor."""

import re
from copy import deepcopy

import pytest
from django.contrib import admin
from django.db import transaction
from django.test import Client

from accounts import invitations
from accounts.models import Grant, Person
from ingest import models
from pulshealth.models import BackupEvent, Channel
from tests.support import factories as f
from tests.support.console import console_routes
from tests.support.filling import fill

# Who gets in. `member` is the person's own login, `viewer` has a plain grant, `follower` one with
# routes and records, and `carer` one as a carer. `stranger` is another person's member.
ADMIN = {"admin"}
MANAGERS = ADMIN | {"member"}
WITH_ROUTES = MANAGERS | {"follower"}
CARERS = MANAGERS | {"carer"}
VIEWERS = WITH_ROUTES | CARERS | {"viewer"}
# For pages that are about nobody in particular.
MEMBERS = MANAGERS | {"stranger"}
LOGINS = VIEWERS | MEMBERS
ANYONE = LOGINS | {"anonymous"}
NOBODY = set()

# {route name: who may, or (who may GET, who may POST)}
EXPECTED = {
    **dict.fromkeys(["login", "welcome"], ANYONE),
    **dict.fromkeys(
        [
            "index",
            "job_progress",
            "preferences",
            "own_alerts",
            "second_factor",
            "second_step",
            "password_change",
        ],
        LOGINS,
    ),
    **dict.fromkeys(["jsi18n", "password_change_done"], (LOGINS, NOBODY)),
    **dict.fromkeys(["logout", "dismiss"], (NOBODY, LOGINS)),
    **dict.fromkeys(["person", "type", "chart", "day", "report", "download", "workout", "ecg"], VIEWERS),
    **dict.fromkeys(["gpx", "lab"], WITH_ROUTES),
    **dict.fromkeys(["rules", "readings"], CARERS),
    "compare": VIEWERS,
    "today": (VIEWERS, CARERS),
    **dict.fromkeys(["today_manifest", "today_worker"], VIEWERS),
    "devices": LOGINS,
    "seen": (NOBODY, VIEWERS),
    "workouts": (VIEWERS, MANAGERS),
    "medicines": (VIEWERS, MANAGERS),
    **dict.fromkeys(["add_medicine", "listed_medicine"], CARERS),
    "labs": (WITH_ROUTES, MANAGERS),
    "notes": (WITH_ROUTES | CARERS, CARERS),
    **dict.fromkeys(
        [
            "note",
            "takeout",
            "imports",
            "import_report",
            "table_preview",
            "sharing",
            "deleted",
            "sources",
            "reading",
            "pairing_status",
            "revoke",
            "revoke_read_tokens",
        ],
        MANAGERS,
    ),
    **dict.fromkeys(["pair", "app_list"], MEMBERS),
    "alerts": MEMBERS,
    **dict.fromkeys(
        ["restored", "add_channel", "relay", "channel", "invite", "delete_person", "links", "reset_link"],
        ADMIN,
    ),
    **dict.fromkeys(["auth_user_password_change", "download_backup"], ADMIN),
    # Over plain http, assistants cannot log in.
    **dict.fromkeys(["search", "autocomplete", "view_on_site", "authorize"], NOBODY),
}
_NO_PAGES = {"add": NOBODY, "delete": NOBODY, "history": ADMIN}
_ADMINS_READ = _NO_PAGES | {"changelist": ADMIN, "change": (ADMIN, NOBODY)}
_TABLES = {
    "accounts_person": _NO_PAGES | {"changelist": MEMBERS, "change": MANAGERS, "add": ADMIN},
    "accounts_token": _NO_PAGES | {"changelist": MEMBERS, "change": MANAGERS, "add": MEMBERS},
    "auth_user": dict.fromkeys(["changelist", "change", "add", "delete", "history"], ADMIN),
    "accounts_historyentry": _ADMINS_READ,
    "pulshealth_backupevent": _ADMINS_READ,
    **{
        model._meta.db_table: _NO_PAGES | {"changelist": (MEMBERS, NOBODY), "change": (MANAGERS, NOBODY)}
        for model in admin.site._registry
        if model._meta.app_label == "ingest"
    },
}
EXPECTED |= {f"{table}_{page}": who for table, pages in _TABLES.items() for page, who in pages.items()}


def test_every_route_has_an_expectation():
    assert {name for name, _ in console_routes() if name} == set(EXPECTED)
    # Django's redirects to a row's page and to a closing slash show nothing themselves.
    nameless = [route for name, route in console_routes() if not name]
    assert len(nameless) == len(_TABLES) + 1
    assert all(route.endswith(("/<path:object_id>/", "(?P<url>.*)$")) for route in nameless)


@pytest.fixture
def household(person, tmp_path):
    logins = {name: f.LoginFactory(is_superuser=name == "admin") for name in LOGINS}
    Person.objects.filter(pk=person.pk).update(login=logins["member"], label="Watched")
    f.PersonFactory(login=logins["stranger"])
    Grant.objects.create(login=logins["viewer"], person=person)
    Grant.objects.create(login=logins["follower"], person=person, routes=True, records=True)
    Grant.objects.create(login=logins["carer"], person=person, carer=True)
    fill(person, "Own", tmp_path)
    (backup := tmp_path / "backup").write_bytes(b"age-encryption.org/v1\n")
    BackupEvent.objects.create(kind="manual", file=backup)
    return logins


def path_of(name, route, person, logins):
    """With keys that belong to `person`."""
    first_keys = {
        "admin/workouts/": models.Workout.objects.get().pk,
        "admin/ecgs/": models.Ecg.objects.get().pk,
        "admin/accounts/token/<": person.tokens.get().pk,
    }
    keys = {
        "pk": next((key for start, key in first_keys.items() if route.startswith(start)), person.pk),
        "type_pk": models.SampleType.objects.get(identifier=f.STEPS).pk,
        "import_pk": models.Import.objects.filter(sender=None).last().pk,
        "reading_pk": models.Sample.objects.get(
            imported_by__sender__isnull=False, type__identifier=f.WEIGHT
        ).pk,
        "channel_pk": Channel.objects.get_or_create(name="Hook", url="json://localhost")[0].pk,
        "event_pk": BackupEvent.objects.get().pk,
        "plan_pk": models.MedicinePlan.objects.first().pk,
        "note_pk": models.Note.objects.get().pk,
        "day": "2024-06-10",
        **dict.fromkeys(["login_pk", "id"], logins["viewer"].pk),
    }
    for model in admin.site._registry:
        if name.rpartition("_")[0] == f"{model._meta.app_label}_{model._meta.model_name}":
            row = (
                logins["viewer"] if model._meta.app_label == "auth" else model.objects.order_by("pk").first()
            )
            keys["object_id"] = row.pk if row else 1
    special = {
        "welcome": lambda: invitations.invite_viewer(person, "Somebody"),
        "lab": lambda: f"/admin/people/{person.pk}/labs/test/?test=Potassium",
        "app_list": lambda: "/admin/ingest/",
        "view_on_site": lambda: f"/admin/r/1/{person.pk}/",
    }
    return (
        special[name]()
        if name in special
        else "/" + re.sub(r"<(?:\w+:)?(\w+)>", lambda m: str(keys[m[1]]), route)
    )


def gets_in(name, response):
    if response.streaming:
        list(response.streaming_content)
    if response.status_code != 302:
        assert response.status_code in (200, 400, 403, 404, 405), name
        return response.status_code == 200
    # The admin sends to Home those who ask for a row that is not theirs, or log out without being logged in.
    sent_home = response.url == "/admin/" and name.endswith(("_change", "_delete", "logout"))
    return not (sent_home or response.url.startswith("/admin/login/"))


@pytest.mark.slow
@pytest.mark.parametrize(
    "visitor", [pytest.param("member", marks=pytest.mark.both_engines), *sorted(ANYONE - {"member"})]
)
def test_who_gets_in(household, person, visitor):
    wrong, visiting = [], Client()
    if visitor in household:
        visiting.force_login(household[visitor])
    for name, route in [(name, route) for name, route in console_routes() if name]:
        path, who = path_of(name, route, person, household), EXPECTED[name]
        for method, allowed in zip(
            ("get", "post"), who if isinstance(who, tuple) else (who, who), strict=True
        ):
            with transaction.atomic():
                # A logout is rolled back, but it clears the cookie.
                (client := Client()).cookies = deepcopy(visiting.cookies)
                response = getattr(client, method)(path)
                if gets_in(name, response) != (visitor in allowed):
                    wrong.append((method, path, response.status_code))
                if visitor in ("stranger", "anonymous") and name != "welcome":
                    assert response.streaming or "Watched" not in response.text, path
                transaction.set_rollback(True)
    assert wrong == []


def test_a_viewer_is_offered_only_links_that_open(household, person):
    (client := Client()).force_login(household["viewer"])
    seen, waiting = set(), {"/admin/"}
    while waiting:
        seen.add(path := waiting.pop())
        response = client.get(path)
        assert response.status_code == 200, path
        links = set(re.findall(r'href="(/admin/[^"?#]*)"', response.text))
        # Each day links to the next.
        waiting |= {link for link in links - seen if "/days/" not in path or "/days/" not in link}
    assert len(seen) > 12 and any("/workouts/" in path for path in seen)
