"""Which language a page has, and how numbers and dates are written and read in it."""

from datetime import date

import pytest
from django.core.exceptions import ValidationError

from accounts import preferences
from accounts.admin.fields import NumberField
from accounts.models import Preferences
from ingest import display, numbers
from ingest.catalog import units
from tests.support.console import logged_in
from tests.support.factories import LoginFactory


def speaking(language):
    return preferences.activated(Preferences(language=language))


@pytest.mark.parametrize(
    ("saved", "browser", "shown"),
    [
        (None, "de-AT,de;q=0.9", "de"),
        (None, "fr,es-MX;q=0.8,en;q=0.5", "es"),
        (None, "fr", "en"),
        ("", "de", "de"),
        ("es", "de", "es"),
        ("en", "de", "en"),
        ("no-longer-here", "de", "de"),
    ],
)
def test_the_language_is_the_logins_and_until_then_the_browsers(db, saved, browser, shown):
    login = LoginFactory(is_superuser=True)
    if saved is not None:
        Preferences.objects.create(login=login, language=saved)
    for path in ("/admin/", "/admin/people/99/"):
        page = logged_in(login).get(path, headers={"Accept-Language": browser})
        assert f'<html lang="{shown}"' in page.text


@pytest.mark.parametrize(
    ("language", "written"),
    [
        ("en", ["72.5", "12,345", "0.125", "25%", "Tue 4 Mar 2025", "04/03/2025"]),
        ("de", ["72,5", "12.345", "0,125", "25\xa0%", "Di., 4. März 2025", "04.03.2025"]),
        ("es", ["72,5", "12\xa0345", "0,125", "25\xa0%", "mar, 4 mar 2025", "04/03/2025"]),
    ],
)
def test_numbers_and_dates_follow_the_language(language, written):
    with speaking(language):
        days = [display.day(date(2025, 3, 4), template) for template in ("{weekday} {date}", "{numeric}")]
        assert [*map(units.rounded, (72.5, 12345, 0.125)), numbers.percent(0.25), *days] == written


@pytest.mark.parametrize(("language", "written"), [("en", "96.2%"), ("de", "96,2\xa0%"), ("es", "96,2\xa0%")])
def test_a_reading_in_percent_cannot_break_before_its_sign(language, written):
    with speaking(language):
        assert units.PERCENT.text(0.962) == written


@pytest.mark.parametrize("language", ["en", "de", "es"])
def test_a_field_takes_either_decimal_mark_and_shows_what_it_can_take_again(language):
    field = NumberField()
    typed = {"72,5": 72.5, "72.5": 72.5, "0,125": 0.125, "1.234,5": 1234.5, "1,234.5": 1234.5, "1 200": 1200}
    with speaking(language):
        assert {text: field.clean(text) for text in typed} == typed
        for value in (1.125, 72.5, 1200.0, 0.001):
            assert field.clean(field.prepare_value(value)) == value


@pytest.mark.parametrize(
    ("language", "typed", "advice"),
    [
        ("en", "1,200", "1200 or 1.2."),
        ("de", "1.200", "1200 oder 1,2."),
        ("es", "1,125", "1125 o 1,1250."),
        ("es", "8.000", "8000 o 8."),
    ],
)
def test_a_field_refuses_what_could_be_read_in_two_ways(language, typed, advice):
    with speaking(language), pytest.raises(ValidationError) as refusal:
        NumberField().clean(typed)
    assert refusal.value.messages[0].endswith(advice)
