"""The medicine list in the report for a doctor."""

from datetime import UTC, date, datetime

from django.utils import timezone

from accounts.models import Person
from tests.support.console import in_order, words
from tests.support.pillbox import change_medicine, list_medicine


def test_listed_medicines_have_their_strength_even_without_a_dose(console, person, monkeypatch):
    def on(month, day):
        monkeypatch.setattr(timezone, "now", lambda: datetime(2024, month, day, tzinfo=UTC))

    Person.objects.update(time_zone="UTC")
    on(5, 1)
    paracetamol = list_medicine(person, "Paracetamol", hours=[], strength="500 mg", amount=2)
    list_medicine(person, "Inhaler", hours=[8], strength="100 mcg/puff", form="puff")
    list_medicine(person, "Codeine", hours=[], last_day=date(2024, 6, 10))
    list_medicine(person, "Ended before", hours=[], last_day=date(2024, 5, 31))
    list_medicine(person, "Begins after", hours=[], first_day=date(2024, 7, 1))
    on(7, 2)
    change_medicine(person, paracetamol, strength="250 mg")
    list_medicine(person, "Listed after", hours=[])

    page = words(console.get(f"/admin/people/{person.pk}/report/?from=2024-06-01&to=2024-06-30"))
    in_order(
        page,
        "Codeine 5 mg, 1 tablet as needed",
        "No dose logged in these dates. Course ended 10 Jun 2024.",
        "Inhaler 100 mcg/puff, 1 puff at 08:00, daily",
        "30 not logged.",
        "Paracetamol 500 mg, 2 tablets as needed",
        "No dose logged in these dates.",
    )
    for name in ("Ended before", "Begins after", "Listed after"):
        assert name not in page
