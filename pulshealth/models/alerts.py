from urllib.parse import quote

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext, gettext_lazy, gettext_noop

from accounts.models import Person


class Relay(models.Model):
    """A server that an admin has set up, through which any login can have messages sent to itself."""

    class Kind(models.TextChoices):
        EMAIL = "email", "e-mail"
        NTFY = "ntfy", "ntfy"

    kind = models.CharField(max_length=10, choices=Kind, unique=True)
    # An Apprise URL with ADDRESS in place of the recipient. It holds secrets.
    url = models.TextField()
    host = models.TextField()

    ADDRESS = "{address}"

    def __str__(self) -> str:
        """In English, since the history stores it."""
        return f"The {self.get_kind_display()} server"


class Channel(models.Model):
    """Somewhere to send messages: one that an admin has added, or a login's own."""

    name = models.CharField(max_length=100)
    # An Apprise URL, which holds secrets. Empty in the one channel that stands for PULS_ALERT_URL.
    url = models.TextField(blank=True)
    household = models.BooleanField("a household channel", default=True)
    with_readings = models.BooleanField("include readings", default=False)
    # A shared channel's language. A login's own has that of its browser, for when the login has chosen none.
    # Empty means English. It has no `choices`, so that a new language needs no migration.
    language = models.CharField(max_length=15, blank=True, default="", db_default="")
    # The console's address when the channel was added, for links if PULS_CONSOLE_URL is not set.
    origin = models.TextField(blank=True)
    # When a test last got through. A login's own channel gets nothing else until then.
    tested_at = models.DateTimeField(null=True)

    # A login's own channel has these in place of a URL.
    login = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True)
    relay = models.ForeignKey(Relay, models.CASCADE, null=True)
    # Empty until one has been confirmed.
    address = models.TextField(blank=True, db_default="")
    # Where the latest test went. It becomes the address when the login enters that test's code.
    new_address = models.TextField(blank=True, db_default="")
    code = models.CharField(max_length=20, blank=True, db_default="")

    # The first name of the channel that stands for PULS_ALERT_URL.
    DEFAULT_NAME = gettext_noop("Household")

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["url"], condition=Q(url="", login=None), name="one_channel_by_setting"
            ),
            models.UniqueConstraint(fields=["login", "relay"], name="one_channel_for_each_relay"),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def label(self) -> str:
        """Its name for a page. A name that the server made up is stored in English, and translated here."""
        if self.login and self.relay:
            values = {"login": self.login.get_username()}
            if self.relay.kind == Relay.Kind.EMAIL:
                return gettext("%(login)s by e-mail") % values
            return gettext("%(login)s by ntfy") % values
        if not self.url and self.name == self.DEFAULT_NAME:
            return gettext(self.DEFAULT_NAME)
        return self.name

    @property
    def apprise_url(self) -> str:
        if self.relay:
            return self.relay.url.replace(Relay.ADDRESS, quote(self.address, ""))
        return self.url or settings.PULS_ALERT_URL


class Subscription(models.Model):
    """What a login wants to be told about a person. It counts only while the login may see them."""

    login = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    person = models.ForeignKey(Person, models.CASCADE)
    alerts = models.BooleanField(default=False)
    weekly = models.BooleanField(default=False)
    reminders = models.BooleanField(default=False, db_default=False)
    # How long a dose must have been due and not logged.
    remind_after_minutes = models.PositiveSmallIntegerField(default=0, db_default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["login", "person"], name="subscription_identity")]


class Rule(models.Model):
    """What to watch for. A rule that is on by default has a row only once it has been changed."""

    class Kind(models.TextChoices):
        SILENT = "silent", gettext_lazy("A phone is silent for 48 hours")
        REFUSED = "refused", gettext_lazy("Batches keep being refused")
        DELETED = "deleted", gettext_lazy("A phone deletes unusually many samples")
        FALL = "fall", gettext_lazy("A fall")
        RHYTHM = "rhythm", gettext_lazy("An irregular rhythm notice")
        FIBRILLATION = "fibrillation", gettext_lazy("An ECG with atrial fibrillation")
        PRESSURE = "pressure", gettext_lazy("A very high blood pressure")
        GLUCOSE = "glucose", gettext_lazy("A very low glucose")
        SYMPTOM = "symptom", gettext_lazy("Fainting, or severe chest pain or breathlessness")
        OUTSIDE = "outside", gettext_lazy("A reading outside its target range")
        SKIPPED = "skipped", gettext_lazy("Doses that are skipped or not logged, or a medicine that stops")
        TREND = "trend", gettext_lazy("A new trend in vitals or walking")
        ABOVE = "above", gettext_lazy("A reading above a value")
        BELOW = "below", gettext_lazy("A reading below a value")
        UP = "up", gettext_lazy("A rise within a number of days")
        DOWN = "down", gettext_lazy("A drop within a number of days")
        MISSING = "missing", gettext_lazy("No reading for a number of days")
        BACKUP = "backup", gettext_lazy("A backup or its copy failed, or is overdue")
        DISK = "disk", gettext_lazy("A disk is nearly full")

    # Null in a rule about the server.
    person = models.ForeignKey(Person, models.CASCADE, null=True)
    kind = models.CharField(max_length=20, choices=Kind)
    identifier = models.CharField(max_length=200, blank=True)
    # A limit or a change in the type's canonical unit, or for MISSING a number of days.
    value = models.FloatField(null=True)
    # The time within which a change counts.
    days = models.SmallIntegerField(null=True)
    enabled = models.BooleanField(default=True)
    # Null means every household channel.
    channel = models.ForeignKey(Channel, models.SET_NULL, null=True)
    # The fields of `ingest.catalog.units.Choice` for the login that saved it. Messages use these units.
    units = models.JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    @property
    def key(self) -> str:
        """Unique among one person's rules."""
        return f"{self.kind}-{self.pk}" if self.identifier else self.kind


class Alert(models.Model):
    """A reading that matched a rule, a condition from its start to its end, a summary or a reminder."""

    # The `rule` of a summary and of a reminder, and the fields of Subscription that ask for them.
    WEEKLY = "weekly"
    REMINDER = "reminders"

    person = models.ForeignKey(Person, models.CASCADE, null=True)
    # Identifies the condition, so that it is raised once.
    key = models.TextField()
    # The key of the rule that raised it.
    rule = models.TextField(blank=True, db_default="")
    # The tag and the fields of a class in `productapi.text.alerts.facts`. No wording is stored.
    code = models.TextField(db_default="")
    facts = models.JSONField(null=True)
    # The type that it is about, if any. That decides who may be told.
    identifier = models.TextField(blank=True, db_default="")
    # How far the reading is beyond its limit, or the size of a condition.
    excess = models.FloatField(default=0)
    link = models.TextField()
    lasting = models.BooleanField(default=False)
    raised_at = models.DateTimeField(auto_now_add=True, db_index=True)
    ended_at = models.DateTimeField(null=True)
    # Why it ended: a value of `productapi.text.alerts.endings.Ending`.
    end_code = models.TextField(blank=True, db_default="")

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(fields=["key"], condition=Q(ended_at=None), name="alert_identity")
        ]


class Delivery(models.Model):
    """One alert, or its end, on its way to one channel."""

    alert = models.ForeignKey(Alert, models.CASCADE, related_name="deliveries")
    # Null once the channel has been removed.
    channel = models.ForeignKey(Channel, models.SET_NULL, null=True)
    ending = models.BooleanField(default=False)
    due_at = models.DateTimeField()
    # Null once it has been sent or given up.
    next_try = models.DateTimeField(null=True, db_index=True)
    attempts = models.IntegerField(default=0)
    sent_at = models.DateTimeField(null=True)
    # The channel's name when it was sent, which outlives the channel.
    sent_to = models.TextField(blank=True, db_default="")
    error = models.TextField(blank=True)

    class Meta:
        ordering = ["id"]
        verbose_name_plural = "deliveries"
        constraints = [
            models.UniqueConstraint(fields=["alert", "channel", "ending"], name="delivery_identity")
        ]


class AlertCursor(models.Model):
    """A person's samples up to this id have been checked. With one writer at a time, ids only rise."""

    person = models.OneToOneField(Person, models.CASCADE, primary_key=True)
    sample_id = models.BigIntegerField(default=0)


class Dismissal(models.Model):
    """Hides a warning from one login, until its condition has ended."""

    login = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    key = models.CharField(max_length=100)
    # The condition's size then. It shows again if it grows much larger.
    size = models.BigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["login", "key"], name="dismissal_identity")]
