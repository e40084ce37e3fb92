"""Says for each channel what it is sent, for the review after a restore."""

from django.utils.translation import gettext, pgettext

from pulshealth.alerts import recipients
from pulshealth.models import Channel, Subscription


def channels_and_contents() -> list[tuple[Channel, str]]:
    """Every channel that can get messages, with a sentence on what it gets."""
    listed = []
    for channel in recipients.all_channels():
        if channel.login and not (channel.login.is_active and channel.tested_at):
            continue
        contents = _contents(channel)
        if not contents:
            listed.append((channel, pgettext("what a channel gets", "Nothing")))
        elif channel.with_readings:
            listed.append((channel, gettext("%(contents)s, with readings") % {"contents": contents}))
        else:
            listed.append((channel, gettext("%(contents)s, without readings") % {"contents": contents}))
    return listed


def _contents(channel: Channel) -> str:
    if channel.household:
        return gettext("Everyone's alerts")
    if not channel.login:
        return gettext("Only the rules that name it")
    people = []
    for subscription in Subscription.objects.filter(login=channel.login).order_by("person"):
        wants_any = subscription.alerts or subscription.weekly or subscription.reminders
        if wants_any and recipients.may_hear(channel, subscription.person):
            people.append(str(subscription.person))
    if not people:
        return ""
    return gettext("Messages about %(names)s") % {"names": ", ".join(people)}
