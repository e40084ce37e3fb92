"""Translatable names for the models and fields whose names Django would make up in English.

The admin's pages read these. Migrations read the original names, so none is needed.
"""

from django.contrib.auth.models import User
from django.utils.translation import gettext_lazy, pgettext_lazy

from accounts.models import HistoryEntry, Person, Preferences, Token

User._meta.app_config.verbose_name = gettext_lazy("Console")
User._meta.verbose_name = gettext_lazy("login")
User._meta.verbose_name_plural = gettext_lazy("logins")
Person._meta.verbose_name = gettext_lazy("person")
Token._meta.verbose_name = gettext_lazy("token")
Token._meta.verbose_name_plural = gettext_lazy("tokens")
HistoryEntry._meta.verbose_name = gettext_lazy("history entry")

_FIELD_NAMES = [
    (Person, "login", gettext_lazy("login")),
    (Person, "email", gettext_lazy("email")),
    (Person, "last_sync", gettext_lazy("last sync")),
    (Token, "kind", pgettext_lazy("token", "kind")),
    (Token, "label", pgettext_lazy("token", "label")),
    (Token, "prefix", pgettext_lazy("token", "prefix")),
    (Token, "last_seen", pgettext_lazy("token", "last seen")),
    (HistoryEntry, "time", pgettext_lazy("history", "time")),
    (HistoryEntry, "who", pgettext_lazy("history", "who")),
    (HistoryEntry, "subject", pgettext_lazy("history", "subject")),
    (HistoryEntry, "what", pgettext_lazy("history", "what")),
    (Preferences, "weight", pgettext_lazy("unit of", "weight")),
    (Preferences, "glucose", pgettext_lazy("unit of", "glucose")),
    (Preferences, "energy", pgettext_lazy("unit of", "energy")),
    (Preferences, "clock", gettext_lazy("clock")),
    (Preferences, "date_order", gettext_lazy("date order")),
]
for model, field, name in _FIELD_NAMES:
    model._meta.get_field(field).verbose_name = name  # type: ignore[union-attr]
