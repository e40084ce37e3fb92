"""Made-up days that end today, for a person in UTC."""

from datetime import timedelta

from django.utils import timezone

from tests.support import factories as f


def day_ago(age):
    return timezone.now().date() - timedelta(age)


def at(age, hour=0):
    """In epoch milliseconds."""
    return f.ms(str(day_ago(age))) + round(hour * f.HOUR)


def daily(type, value_at, ages=range(120), **fields):
    """One sample at each midnight, so that none is in the future."""
    return [f.quantity(value_at(age), at(age), type=type, **fields) for age in ages]


def scheduled(status, age, hour=0, late=0, name="Made-up pill", id=None):
    dose = {"medication": name, "medicationID": id, "status": status, "scheduledAt": at(age, hour)}
    return f.special("medicationDose", at(age, hour + late), medicationDose=dose)
