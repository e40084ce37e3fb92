import secrets
from uuid import uuid4

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext, gettext_lazy, pgettext_lazy

from accounts.zones import validate_zone

# Sharing and an assistant's consent offer the same choice. The catalog says which types are intimate.
INTIMATE_LABEL = gettext_lazy("Include intimate data")
INTIMATE_HELP = gettext_lazy(
    "Periods, fertility, pregnancy, wrist or skin temperature, sexual health, abdominal cramps, "
    "pelvic or breast pain, hot flashes, bladder leaks, moods, alcohol, "
    "and any type that this server does not know."
)


def new_epoch() -> int:
    return 1 + secrets.randbits(62)


class Person(models.Model):
    """A user of the sync protocol. Every health row belongs to one."""

    id = models.AutoField(primary_key=True)
    uuid = models.UUIDField(gettext_lazy("user ID"), unique=True, default=uuid4)
    # The name given in the console. It is separate from `name`, which the phone overwrites at each sync.
    label = models.CharField(gettext_lazy("name"), max_length=100, blank=True)
    time_zone = models.CharField(max_length=100, blank=True, validators=[validate_zone])
    login = models.OneToOneField(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True)
    created_at = models.DateTimeField(pgettext_lazy("time of", "added"), auto_now_add=True)
    being_deleted = models.BooleanField(default=False)

    name = models.TextField(gettext_lazy("name on the phone"), null=True, blank=True)
    email = models.TextField(null=True, blank=True)
    birth_us = models.BigIntegerField(null=True, blank=True)
    biological_sex = models.TextField(null=True, blank=True)
    # Set in the console. The first wins over the phone's, which each sync may clear.
    born = models.DateField(gettext_lazy("date of birth"), null=True, blank=True)
    max_heart_rate = models.SmallIntegerField(gettext_lazy("maximum heart rate"), null=True, blank=True)
    # Profile field -> the import that filled it, for undoing that import.
    imported_fields = models.JSONField(default=dict, blank=True)

    # Names of sources: those that come first where sources overlap, and those that do not count at all.
    source_order = models.JSONField(default=list, blank=True)
    sources_left_out = models.JSONField(default=list, blank=True)
    # Rises when unused sources are deleted, so that no process goes on using their ids.
    sources_removed = models.IntegerField(default=0)

    # The zone that the stored daily values were calculated in. If it is not the person's zone, a job
    # recalculates them. Empty means that they are partly out of date.
    days_zone = models.CharField(max_length=100, blank=True)
    last_sync = models.DateTimeField(null=True, blank=True)
    batches = models.BigIntegerField(default=0)
    uploaded_samples = models.BigIntegerField(default=0)
    # Part of every cursor of /v1/changes. A restore replaces it, which makes earlier cursors invalid.
    epoch = models.BigIntegerField(default=new_epoch)

    # Not stored. It is true on a Person loaded for someone who may not see their intimate data, and the
    # query functions then answer as if there were none. See `productapi.queries.types.may_see`.
    hides_intimate = False

    class Meta:
        verbose_name_plural = gettext_lazy("people")
        ordering = ["id"]

    def __str__(self) -> str:
        return self.label or (self.name or "")[:100] or f"Person {str(self.uuid)[-6:]}"

    @property
    def zone(self) -> str:
        return self.time_zone or settings.PULS_TIME_ZONE or "UTC"


class TokenQuerySet(models.QuerySet["Token"]):
    def live(self) -> "TokenQuerySet":
        return self.filter(revoked_at=None).exclude(expires_at__lte=timezone.now())


class Token(models.Model):
    class Kind(models.TextChoices):
        DEVICE = "device", pgettext_lazy("kind of token", "Device")
        READ = "read", pgettext_lazy("kind of token", "Read")
        # A connection by OAuth. See `accounts.assistants`.
        ASSISTANT = "assistant", pgettext_lazy("kind of token", "Assistant")

    kind = models.CharField(max_length=10, choices=Kind)
    # A revoked token outlives its person, so that restoring an old backup cannot revive it.
    person = models.ForeignKey(Person, models.SET_NULL, null=True, blank=True, related_name="tokens")
    household = models.BooleanField(default=False)
    label = models.CharField(max_length=100, blank=True)
    prefix = models.CharField(max_length=16)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(pgettext_lazy("time of", "created"), auto_now_add=True)
    last_seen = models.DateTimeField(null=True, blank=True)
    revoked_at = models.DateTimeField("revoked", null=True, blank=True)
    # A user name or a command. Empty if that is not known.
    revoked_by = models.CharField(max_length=200, blank=True, db_default="")
    expires_at = models.DateTimeField("expires", null=True, blank=True)
    # Whether a read token sees lab results, clinical records and notes.
    records = models.BooleanField(gettext_lazy("reads records and notes"), default=False, db_default=False)
    # Only an assistant's consent can switch this off.
    intimate = models.BooleanField(gettext_lazy("reads intimate data"), default=True, db_default=True)

    # Of an assistant: who connected it, and whom they chose.
    login = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    people = models.ManyToManyField(Person, blank=True, related_name="assistants")

    objects = TokenQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.CheckConstraint(
                name="live_token_has_one_scope",
                condition=Q(household=False, person__isnull=False)
                | Q(household=True, person__isnull=True, kind="read")
                | Q(household=False, person__isnull=True, kind="assistant")
                | Q(revoked_at__isnull=False),
            )
        ]

    def __str__(self) -> str:
        unlabelled = {
            "device": gettext("Device token"),
            "read": gettext("Read token"),
            "assistant": gettext("Assistant token"),
        }
        return f"{self.label or unlabelled[self.kind]} ({self.prefix}…)"

    @property
    def owner(self) -> str:
        if self.kind == self.Kind.ASSISTANT:
            return ", ".join(map(str, self.people.all())) or gettext("Nobody here")
        return gettext("Whole household") if self.household else str(self.person or gettext("Nobody here"))

    @property
    def state(self) -> str:
        if self.revoked_at:
            return "revoked"
        if self.expires_at and self.expires_at <= timezone.now():
            return "expired"
        if self.kind == self.Kind.ASSISTANT:
            # Imported here, since that module imports this one.
            from accounts.assistants import people_of

            if not people_of(self):
                return "ended"
        return "live"


class Extent(models.Model):
    """What a view of a person includes besides charts, days, reports and spreadsheets."""

    OPTIONS = ("routes", "records", "intimate", "carer")

    routes = models.BooleanField(default=False)
    # Lab results, clinical records and notes.
    records = models.BooleanField(default=False, db_default=False)
    intimate = models.BooleanField(default=False, db_default=False)
    # May add readings and notes, and manage alert rules.
    carer = models.BooleanField(default=False, db_default=False)

    class Meta:
        abstract = True

    @property
    def options(self) -> dict[str, bool]:
        return {name: getattr(self, name) for name in self.OPTIONS}

    @property
    def extent(self) -> str:
        parts = [gettext("with routes") if self.routes else gettext("without routes")]
        if self.records:
            parts.append(gettext("with records and notes"))
        parts.append(gettext("with intimate data") if self.intimate else gettext("without intimate data"))
        if self.carer:
            parts.append(gettext("as a carer"))
        return ", ".join(parts)


class Grant(Extent):
    """Lets a login view a person. See `accounts.access`."""

    login = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="grants")
    person = models.ForeignKey(Person, models.CASCADE, related_name="grants")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["login", "person"], name="grant_identity")]


class HistoryEntry(models.Model):
    """Who did what. All of it is text, so that it outlives the login and the subject."""

    time = models.DateTimeField(default=timezone.now)
    who = models.TextField()
    subject = models.TextField()
    what = models.TextField()

    class Meta:
        verbose_name_plural = gettext_lazy("history entries")
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.subject


class Preferences(models.Model):
    """How one login wants things shown. See `accounts.preferences`."""

    login = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True)
    # Empty for the browser's. It has no `choices`, so that a new language needs no migration.
    language = models.CharField(max_length=15, blank=True, default="")
    system = models.CharField(
        gettext_lazy("units"),
        max_length=10,
        default="metric",
        choices=[("metric", gettext_lazy("Metric: km, kg, °C")), ("us", gettext_lazy("US: mi, lb, °F"))],
    )
    weight = models.CharField(
        max_length=10,
        blank=True,
        choices=[
            ("", gettext_lazy("As above")),
            ("kg", gettext_lazy("Kilograms")),
            ("lb", gettext_lazy("Pounds")),
            ("st", gettext_lazy("Stone and pounds")),
        ],
    )
    glucose = models.CharField(max_length=10, default="mg/dL", choices=[(u, u) for u in ("mg/dL", "mmol/L")])
    energy = models.CharField(max_length=10, default="kcal", choices=[(u, u) for u in ("kcal", "kJ")])
    clock = models.SmallIntegerField(
        default=24, choices=[(24, gettext_lazy("24-hour: 17:30")), (12, gettext_lazy("12-hour: 5:30 PM"))]
    )
    date_order = models.CharField(
        max_length=3,
        default="dmy",
        choices=[
            ("dmy", gettext_lazy("31 Jan 2025")),
            ("mdy", gettext_lazy("Jan 31, 2025")),
            ("ymd", "2025-01-31"),
        ],
    )
    # The person whose Today opens in place of Home.
    starts_on = models.ForeignKey(Person, models.SET_NULL, null=True, blank=True, related_name="+")


class Pin(models.Model):
    """A type that one login wants to see first for one person."""

    login = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    person = models.ForeignKey(Person, models.CASCADE)
    # The id of an ingest.SampleType, which lasts as long as its person.
    type_id = models.IntegerField()

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["login", "person", "type_id"], name="pin_identity")]


class SeenFinding(models.Model):
    """A finding that one login has folded away, and how it stood then. See `productapi.findings.Stamp`."""

    login = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    person = models.ForeignKey(Person, models.CASCADE)
    # The SHA-256 of the finding's key, which can be long and can hold a medicine's name.
    key_digest = models.CharField(max_length=64)
    seen_on = models.DateField()
    level = models.SmallIntegerField()
    gravity = models.FloatField()
    latest = models.BigIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["login", "person", "key_digest"], name="seenfinding_identity")
        ]


class TargetRange(models.Model):
    """The range that a person's readings of a type should stay in, in the type's canonical unit."""

    person = models.ForeignKey(Person, models.CASCADE)
    identifier = models.CharField(max_length=200)
    low = models.FloatField(null=True)
    high = models.FloatField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["person", "identifier"], name="targetrange_identity")]


class Invitation(Extent):
    """A one-use link, which makes a login, adds a person to one, or gives one a new password."""

    class Kind(models.TextChoices):
        ADMIN = "admin"  # The first admin's login.
        MEMBER = "member"  # A login of their own for `person`.
        VIEWER = "viewer"  # A login that views `person`.
        RESET = "reset"  # A new password for `login`.

    digest = models.CharField(max_length=64, unique=True)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.MEMBER)
    person = models.ForeignKey(Person, models.CASCADE, null=True)
    expires_at = models.DateTimeField()
    # For a viewer: whom the link was sent to.
    recipient = models.CharField(max_length=100, blank=True)
    # The login that a reset is for, or that a used link has made.
    login = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True)
    # A hash of that login as it was when the link was made.
    login_digest = models.CharField(max_length=64, blank=True)
    used = models.BooleanField(default=False)
    # The link works only while this login could make it again. Null for the first admin's link.
    made_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")

    def __str__(self) -> str:
        names = {"person": self.person, "recipient": self.recipient, "login": self.login}
        return {
            "admin": gettext("The first admin's login"),
            "member": gettext("A login for %(person)s") % names,
            "viewer": gettext("A view of %(person)s, for %(recipient)s") % names,
            "reset": gettext("A new password for %(login)s") % names,
        }[self.kind]


class FailureBudget(models.Model):
    """A client's recent failed authentications.

    Each failure moves `full_at` a few seconds later. At that time the client has all its tries again.
    """

    client = models.CharField(max_length=100, primary_key=True)
    full_at = models.FloatField(db_index=True)
