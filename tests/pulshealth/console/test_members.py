"""A member sees and changes only what is their own, on every page that is registered."""

import re
from types import SimpleNamespace
from urllib.parse import quote

import pytest
from django.contrib import admin
from django.test import Client
from django.urls import reverse

from accounts import tokens
from accounts.models import Person, Token
from ingest import models
from productapi.queries import records, sent
from pulshealth.console.urls import PAGES
from pulshealth.models import BackupEvent
from tests.support import factories as f
from tests.support.engines import any_engine
from tests.support.filling import fill
from tests.support.routes import text_of

SECRET = "Hidden"


@pytest.fixture
def other(db, tmp_path, console):
    other = f.PersonFactory(label=f"{SECRET} person", login=f.LoginFactory(username=f"{SECRET}Login"))
    fill(other, SECRET, tmp_path)
    console.post("/admin/accounts/token/add/", {"person": "household", "label": f"{SECRET} reader"})
    BackupEvent.objects.create(kind="manual", file=SECRET)
    return other


@pytest.fixture
def member(person, other, tmp_path):
    Person.objects.filter(pk=person.pk).update(login=(login := f.LoginFactory()))
    fill(person, "Own", tmp_path)
    client = Client()
    client.force_login(login)
    return client


def own_pages(person):
    """Each of the console's own pages that belongs to one person."""
    keys = {
        "workouts": models.Workout.objects.get(person=person).pk,
        "ecgs": models.Ecg.objects.get(person=person).pk,
        "people": person.pk,
        "accounts": person.tokens.get().pk,
    }
    inner = {
        "type_pk": models.SampleType.objects.get(person=person, identifier=f.STEPS).pk,
        "import_pk": models.Import.objects.filter(person=person).last().pk,
        "reading_pk": sent.by_hand(person)[0].key,
        "plan_pk": models.MedicinePlan.objects.get(person=person).pk,
        "note_pk": models.Note.objects.get(person=person).pk,
        "day": "2024-06-10",
    }
    pages = {
        name: reverse(
            f"admin:{name}",
            kwargs={"pk": keys[route.split("/")[0]]} | {k: v for k, v in inner.items() if f":{k}>" in route},
        )
        for name, (route, _) in PAGES.items()
        if ":pk>" in route
    }
    assert len(pages) >= 17
    test = records.test_of(models.ClinicalEntry.objects.get(person=person))
    return pages | {"lab": f"{pages['lab']}?test={quote(test)}"}


def assert_hidden(response, other):
    assert response.status_code in (200, 302, 400, 403, 404, 405)
    text = text_of(response) if "zip" not in response["Content-Type"] else ""
    assert SECRET not in text and str(other.uuid) not in text, response.request


@pytest.mark.slow
@any_engine
@pytest.mark.parametrize("app", ["accounts", "auth", "ingest", "pulshealth"])
def test_no_table_shows_anothers_rows(member, person, other, console, app):
    theirs = {
        "type": models.SampleType.objects.get(person=other, identifier=f.STEPS).pk,
        "source": models.Source.objects.filter(person=other).first().pk,
        "q": bytes(models.Workout.objects.get(person=other).sample.uuid).hex(),
    }
    filters = [
        {},
        {"person": other.pk},
        {"person__id__exact": other.pk},
        *({k: v} for k, v in theirs.items()),
    ]
    for model in [model for model in admin.site._registry if model._meta.app_label == app]:
        base = reverse(f"admin:{app}_{model._meta.model_name}_changelist")
        visible = [link for params in filters for link in rows_shown(member.get(base, params), other)]
        path = getattr(admin.site._registry[model], "person_path", None)
        rows = model.objects.all()
        if app == "ingest" or model in (Person, Token):
            rows = rows.exclude(**{"pk" if model is Person else path: person.pk})
            assert len(visible) > 0, model
        assert not set(visible) & {row.pk for row in rows}, model
        row = rows.first()
        assert console.get(base).status_code == console.get(f"{base}{row.pk}/change/").status_code == 200
        for action in ("change", "history", "delete"):
            for response in (
                member.get(f"{base}{row.pk}/{action}/"),
                member.post(f"{base}{row.pk}/{action}/"),
            ):
                assert response.status_code in (302, 403, 404), (model, action)


def rows_shown(response, other):
    assert_hidden(response, other)
    return map(int, re.findall(r"(\d+)/change/", response.text))


def test_own_pages_open_and_anothers_do_not(member, person, other):
    refused = {"invite": 403, "delete_person": 403, "seen": 405}
    for name, path in own_pages(person).items():
        assert_hidden(response := member.get(path), other)
        assert response.status_code == refused.get(name, 200), name
        response.streaming and list(response.streaming_content)
    for name, path in own_pages(other).items():
        assert member.get(path).status_code == member.post(path).status_code == 404, name
        assert Client().get(path).status_code == 302
        under_own_person = path.replace(f"people/{other.pk}/", f"people/{person.pk}/")
        if name in ("type", "chart", "import_report"):
            assert member.get(under_own_person).status_code == 404
        elif name in ("note", "reading"):
            assert member.get(under_own_person).url == f"/admin/people/{person.pk}/{name}s/"


def test_shared_pages_searches_and_autocompletes(member, other):
    paths = [
        "",
        "alerts/",
        "jobs/",
        "restored/",
        "accounts/",
        "auth/",
        "search/?s=Hid&extended=1",
        "accounts/token/add/",
    ]
    paths += [f"accounts/token/pair/?person={other.pk}"]
    for model in admin.site._registry:
        for field in [field for field in model._meta.fields if field.is_relation][:1]:
            paths += [
                f"autocomplete/?app_label={model._meta.app_label}&model_name={model._meta.model_name}&field_name={field.name}"
            ]
    for path in paths:
        assert_hidden(member.get(f"/admin/{path}"), other)
    assert len(member.get("/admin/jobs/").json()) == 1


def test_a_member_issues_and_revokes_only_their_own_tokens(member, person, other):
    form = {"label": "New", "name": "New", "address": "https://health.example.net"}
    for path in ("/admin/accounts/token/pair/", "/admin/accounts/token/add/"):
        for choice in (other.pk, "household", "new", person.pk):
            member.post(path, form | {"person": choice})
    assert [token.person for token in Token.objects.filter(label="New")] == [person, person]
    theirs = other.tokens.get().pk
    assert member.post(f"/admin/accounts/token/{theirs}/revoke/", {"confirmed": 1}).status_code == 404
    assert member.get(f"/admin/accounts/token/{theirs}/status/").status_code == 404
    everything = {
        "action": "revoke",
        "confirmed": 1,
        "select_across": 1,
        "_selected_action": theirs,
        "index": 0,
    }
    member.post("/admin/accounts/token/", everything)
    assert {token.person for token in Token.objects.exclude(revoked_at=None)} == {person}
    assert member.get("/admin/accounts/person/add/").status_code == 403


def test_renaming_a_token_does_not_undo_a_revocation_made_meanwhile(phone):
    stale = Token.objects.get()
    tokens.revoke(Token.objects.all())
    stale.label = "Renamed"
    admin.site.get_model_admin(Token).save_model(None, stale, SimpleNamespace(changed_data=["label"]), True)
    assert Token.objects.filter(label="Renamed", revoked_at__isnull=False).exists()
