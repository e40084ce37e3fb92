"""Keeps a restore from sending messages to anyone, or with anything, that the replaced store did not."""

from collections.abc import Iterator

from django.contrib.auth.models import User

from accounts.models import Person
from database.snapshots import DRAFT
from ingest import catalog
from pulshealth.alerts import rules
from pulshealth.backups.replaced import Replaced, Row
from pulshealth.models import Channel, Relay, Rule, Subscription

# What was changed, and a sentence that says how. The history stores it, so it is in English.
Change = tuple[str, str]
_CHANNEL_OPTIONS = {
    "household": "No longer a household channel.",
    "with_readings": "No longer includes readings.",
}
_SUBSCRIPTION_OPTIONS = {
    "alerts": "alerts about",
    "weekly": "the weekly summary of",
    "reminders": "reminders for",
}


def narrow(store: Replaced) -> list[Change]:
    """Narrow the draft's channels, servers, subscriptions and rules, and say what changed."""
    changes = [*_narrow_channels(store), *_follow_relays(store), *_narrow_subscriptions(store)]
    changes += _narrow_rules(store, None, None)
    for person in Person.objects.using(DRAFT).all():
        if person_now := store.person(person):
            changes += _narrow_rules(store, person, person_now["id"])
    return changes


def to_set_up_again(store: Replaced) -> list[str]:
    """Name the shared channels and the logins that got messages which the draft will not send them."""
    kept_channels = _kept_channels(store)
    names = []
    for channel in store.rows[Channel]:
        if not channel.get("login_id") and channel["id"] not in kept_channels:
            names.append(f"The shared channel {channel['name']}")
    logins = {store.login(login).get("id"): login for login in User.objects.using(DRAFT).all()}
    for login_now in store.where(User, is_active=True):
        channels = store.where(Channel, login_id=login_now["id"])
        confirmed = {channel["id"] for channel in channels if channel["tested_at"]}
        if not confirmed:
            continue
        login = logins.get(login_now["id"])
        if not login or not confirmed <= kept_channels.keys() or _lacks_a_subscription(store, login):
            names.append(str(login or login_now["username"]))
    return names


def _channel_now(store: Replaced, channel: Channel) -> Row:
    """The row in the replaced store that sends to the same place. Empty if there is none."""
    if channel.login and channel.relay:
        login = store.login(channel.login)
        relay = store.first(Relay, kind=channel.relay.kind)
        if not login or not relay:
            return {}
        return store.first(Channel, login_id=login["id"], relay_id=relay["id"], address=channel.address)
    if not channel.url:
        return _channel_by_setting(store)
    return store.first(Channel, id=channel.pk, url=channel.url)


def _channel_by_setting(store: Replaced) -> Row:
    for channel in store.where(Channel, url=""):
        if not channel.get("login_id"):
            return channel
    return {}


def _kept_channels(store: Replaced) -> dict[int, Channel]:
    """The draft's channels, by their ids in the replaced store."""
    kept = {}
    for channel in Channel.objects.using(DRAFT).all():
        if now := _channel_now(store, channel):
            kept[now["id"]] = channel
    return kept


def _narrow_channels(store: Replaced) -> Iterator[Change]:
    channels = Channel.objects.using(DRAFT)
    # If the backup lacks the row for PULS_ALERT_URL, the server would add it as a household channel.
    if by_setting := _channel_by_setting(store):
        defaults = {"name": by_setting["name"]}
        # With its id, so that the next restore takes it for the same channel.
        if not channels.filter(pk=by_setting["id"]).exists():
            defaults["id"] = by_setting["id"]
        channels.get_or_create(url="", login=None, defaults=defaults)
    for channel in channels.all():
        now = _channel_now(store, channel)
        if not now:
            channel.delete()
            yield str(channel), "Removed the channel."
            continue
        for option, sentence in _CHANNEL_OPTIONS.items():
            if getattr(channel, option) and not now[option]:
                channels.filter(pk=channel.pk).update(**{option: False})
                yield str(channel), sentence


def _follow_relays(store: Replaced) -> Iterator[Change]:
    for relay in Relay.objects.using(DRAFT).all():
        now = store.first(Relay, kind=relay.kind)
        if not now:
            relay.delete()
            yield str(relay), "Removed it."
        elif now["url"] != relay.url:
            relay.url, relay.host = now["url"], now["host"]
            relay.save()
            yield str(relay), f"Kept its newer settings, for {relay.host}."


def _narrow_subscriptions(store: Replaced) -> Iterator[Change]:
    subscriptions = Subscription.objects.using(DRAFT)
    for subscription in subscriptions.all():
        login_id = store.login(subscription.login).get("id")
        person_id = store.person(subscription.person).get("id")
        now = store.first(Subscription, login_id=login_id, person_id=person_id)
        for option, words in _SUBSCRIPTION_OPTIONS.items():
            if getattr(subscription, option) and not now.get(option):
                subscriptions.filter(pk=subscription.pk).update(**{option: False})
                yield str(subscription.login), f"No longer gets {words} {subscription.person}."
        # The longer the wait, the fewer doses are told of.
        minutes = now.get("remind_after_minutes", 0)
        if subscription.reminders and now.get("reminders") and minutes > subscription.remind_after_minutes:
            subscriptions.filter(pk=subscription.pk).update(remind_after_minutes=minutes)
            sentence = f"Gets reminders for {subscription.person} only after {minutes} minutes."
            yield str(subscription.login), sentence


def _lacks_a_subscription(store: Replaced, login: User) -> bool:
    for now in store.where(Subscription, login_id=login.pk):
        uuid = store.first(Person, id=now["person_id"])["uuid"]
        chosen = {option: True for option in _SUBSCRIPTION_OPTIONS if now.get(option)}
        restored = Subscription.objects.using(DRAFT).filter(login=login, person__uuid=uuid, **chosen)
        if now.get("reminders"):
            restored = restored.filter(remind_after_minutes=now["remind_after_minutes"])
        if chosen and not restored.exists():
            return True
    return False


def _narrow_rules(store: Replaced, person: Person | None, person_id_now: int | None) -> Iterator[Change]:
    """Narrow one person's rules, or with None those about the server."""
    rules_now = []
    for row in store.where(Rule, person_id=person_id_now):
        rules_now.append(Rule(**row))
    by_identity = {_identity(rule): rule for rule in rules.with_defaults(person, rules_now)}
    channels = _kept_channels(store)
    subject = str(person or "The server")
    for rule in rules.with_defaults(person, Rule.objects.using(DRAFT).filter(person=person)):
        now = by_identity.get(_identity(rule))
        name = _name_of(rule)
        if not now:
            rule.delete()
            yield subject, f"Removed the rule “{name}”."
        elif rule.enabled and (outcome := _narrow_rule(rule, now, channels)):
            rule.save(using=DRAFT)
            yield subject, f"The rule “{name}” {outcome}."


def _name_of(rule: Rule) -> str:
    """A short name, without the rule's limit."""
    if rule.identifier:
        return f"{catalog.display_name(rule.identifier)}: {rule.get_kind_display().lower()}"
    return rule.get_kind_display()


def _identity(rule: Rule) -> tuple[object, ...]:
    return rule.kind, rule.identifier, rule.value, rule.days


def _narrow_rule(rule: Rule, now: Rule, channels: dict[int, Channel]) -> str:
    """Change the rule so that it sends only where `now` does. Returns how, or "" if it already does."""
    if not now.enabled:
        rule.enabled = False
        return "stays off"
    if now.channel_id is None:
        if rule.channel is None or rule.channel.household:
            return ""
        rule.channel_id = None
        return "goes to the household"
    channel = channels.get(now.channel_id)
    if channel is None:
        rule.enabled = False
        return "is off, because it went only to a channel that the backup lacks"
    if rule.channel_id == channel.pk:
        return ""
    rule.channel_id = channel.pk
    return f"goes only to {channel}"
