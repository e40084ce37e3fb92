"""The Alerts page, and a person's rules."""

from typing import Any

from django.contrib import messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext, pgettext

from accounts.access import allowed_people
from accounts.admin.history import record
from accounts.admin.scope import page, require_admin, require_manager
from accounts.models import Person
from accounts.people import common_zone
from ingest import catalog, display
from ingest.instants import from_datetime
from productapi.queries import types
from productapi.text.alerts import endings
from productapi.text.alerts.endings import Ending
from pulshealth.alerts import readings, recipients, stored
from pulshealth.console.access import of_cared_for_person, person_page
from pulshealth.console.manage.rule_forms import NewRuleForm, RulesForm
from pulshealth.console.tables import Row, Table, page_number
from pulshealth.models import Alert, Delivery

LISTED = 50


def alerts(request: HttpRequest) -> HttpResponse:
    """The Alerts page. A POST changes the rules about the server."""
    require_manager(request)
    channels, people = recipients.shared_channels(), allowed_people(request.user)
    form = RulesForm(None, channels, request.POST or None)
    if form.is_valid():
        require_admin(request)
        with transaction.atomic():
            form.save()
            record(request, ["The server"], "Changed the alert rules.")
        messages.success(request, gettext("Saved."))
        return redirect(request.path)
    raised = Alert.objects.all() if request.user.is_superuser else Alert.objects.filter(person__in=people)
    return page(
        request,
        "alerts",
        gettext("Alerts"),
        channels=channels,
        people=people,
        form=form,
        **_log(request, raised, common_zone(people)),
    )


@of_cared_for_person
def person_rules(request: HttpRequest, person: Person) -> HttpResponse:
    channels, is_new = recipients.shared_channels(), "add" in request.POST
    form = RulesForm(person, channels, None if is_new else request.POST or None)
    new_rule = NewRuleForm(person, channels, request.POST if is_new else None)
    sent = new_rule if is_new else form
    if sent.is_valid():
        # What has arrived so far falls under the old rules, so that a new one brings no old news.
        readings.check(person.pk)
        with transaction.atomic():
            sent.save()
            record(request, [person], "Changed the alert rules.")
        readings.check(person.pk)
        messages.success(request, gettext("Saved."))
        return redirect(request.path)
    raised = _log(request, _alerts_about(person), person.zone)
    return person_page(
        request,
        person,
        "rules",
        form=form,
        new_rule=new_rule,
        channels=channels,
        told=recipients.told_of(person),
        **raised,
    )


def _alerts_about(person: Person) -> QuerySet[Alert]:
    """Those that the login may see."""
    raised = Alert.objects.filter(person=person)
    identifiers = raised.exclude(identifier="").order_by().values_list("identifier", flat=True).distinct()
    hidden = [identifier for identifier in identifiers if not types.may_see(person, identifier)]
    return raised.exclude(identifier__in=hidden)


def _log(request: HttpRequest, raised: QuerySet[Alert], zone: str) -> dict[str, Any]:
    number = page_number(request)
    # Several reminders a day would bury the alerts.
    raised = raised.exclude(rule=Alert.REMINDER)
    rows = raised.select_related("person").prefetch_related(
        "deliveries__channel__login", "deliveries__channel__relay"
    )
    found = list(rows[(number - 1) * LISTED : number * LISTED + 1])
    headings = [
        gettext("Raised (%(zone)s)") % {"zone": zone},
        pgettext("log of alerts", "About"),
        pgettext("log of alerts", "What"),
        pgettext("log of alerts", "Delivery"),
    ]
    return {
        "table": Table(headings, [_row(one, zone) for one in found[:LISTED]]),
        "newer": number - 1,
        "older": number + 1 if len(found) > LISTED else None,
    }


def _row(alert: Alert, zone: str) -> Row:
    deliveries = alert.deliveries.all()
    words = stored.words_of(alert)
    said = [words.text, words.detail]
    if alert.ended_at:
        said.append(
            gettext("Ended %(time)s.") % {"time": display.moment(from_datetime(alert.ended_at), zone)}
        )
        said.append(endings.reason(Ending(alert.end_code)))
    cells = [
        display.moment(from_datetime(alert.raised_at), zone),
        str(alert.person or gettext("The server")),
        " ".join(said),
        " ".join(_state(delivery, zone) for delivery in deliveries) or _why_unsent(alert),
    ]
    return Row(alert.link, cells, any(delivery.error for delivery in deliveries))


def _why_unsent(alert: Alert) -> str:
    if alert.identifier and catalog.is_intimate(alert.identifier):
        return gettext(
            "Not sent: no shared channel carries intimate data, "
            "and nobody who may see it had set up Messages to me."
        )
    return gettext("Not sent: there was no channel.")


def _state(delivery: Delivery, zone: str) -> str:
    if delivery.sent_at:
        state = gettext("sent at %(time)s")
    elif delivery.next_try and delivery.error:
        state = gettext("failed, next try at %(time)s")
    elif delivery.next_try:
        state = gettext("goes out at %(time)s")
    elif delivery.error or not delivery.alert.ended_at:
        state = gettext("not delivered")
    else:
        state = gettext("no longer needed")
    if time := delivery.sent_at or delivery.next_try:
        state %= {"time": display.time(from_datetime(time), zone)}
    values = {"recipient": _recipient(delivery), "state": state}
    if delivery.ending:
        return gettext("Its end to %(recipient)s: %(state)s.") % values
    return gettext("To %(recipient)s: %(state)s.") % values


def _recipient(delivery: Delivery) -> str:
    """A channel that has been renamed or removed since keeps the name that it had."""
    if delivery.channel and delivery.sent_to in ("", delivery.channel.name):
        return delivery.channel.label
    return delivery.sent_to or gettext("a removed channel")
