"""Channels, and delivery to a real mail server and a real HTTP listener."""

import re
from contextlib import closing
from threading import Timer

from django.db.models import Value
from django.db.models.functions import Concat
from django.test import Client

from accounts.models import Person
from database.locks import holding
from pulshealth.alerts import sending
from pulshealth.models import Channel, Delivery
from tests.support import factories as f
from tests.support.alerts import ago, fall, watch
from tests.support.clients import Phone, ndjson, upload
from tests.support.console import words
from tests.support.engines import any_engine
from tests.support.listeners import MAIL_PASSWORD, SECRET, Hook
from tests.support.server import free_port
from tests.support.state import eventually

ADD = "/admin/alerts/channels/add/?by="
NAME = "<b>Zoë</b> *x* [a](b)\r\nBcc: x@example.net"


def add_mail(console, mailbox, password, to="a+b@example.net"):
    form = {"name": "Mail", "household": "on", "to": to, "sender": "home@example.net"}
    form |= {"host": "127.0.0.1", "port": mailbox.port, "mode": "insecure", "user": "me@example.net"}
    return console.post(f"{ADD}email", form | {"password": password}).get("Location")


def send_test(console, path):
    return words(console.post(path, {"test": ""}, follow=True))


def test_mail_arrives_and_a_name_stays_text(console, person, phone, mailbox, channel):
    assert "The test was sent" in send_test(console, add_mail(console, mailbox, MAIL_PASSWORD))
    Channel.objects.filter(name="Mail").update(url=Concat("url", Value("&format=html")))
    Person.objects.update(label=NAME)
    phone.send(fall(hours=1))
    watch()
    mail = mailbox.received[1]
    assert (mail["To"], mail["Bcc"]) == ("a+b@example.net", None)
    assert mail["Subject"] == "<b>Zoë</b> *x* [a](b) Bcc: x@example.net: Fall"
    page = mail.get_body(["html"]).get_content()
    assert "&lt;b&gt;Zoë" in page and "<b>" not in page


def test_a_name_stays_text_in_markdown(person, phone, channel, hook):
    Channel.objects.update(url=f"{hook.url}?format=markdown")
    Person.objects.update(label=NAME)
    phone.send(fall(hours=1))
    watch()
    assert r"\*x\* \[a\]" in hook.received[0]["message"]


def test_ntfys_short_form(console, hook):
    form = {
        "name": "Phones",
        "server": f"http://127.0.0.1:{hook.server_port}",
        "topic": SECRET,
        "token": "tk_x",
    }
    for _ in range(2):
        path = console.post(f"{ADD}ntfy", form)["Location"]
    assert "The test was sent" in send_test(console, path) and Channel.objects.count() == 1
    assert (hook.received[0]["topic"], hook.received[0]["authorization"]) == (SECRET, "Bearer tk_x")


def test_a_test_shows_the_real_error_and_no_page_shows_a_secret(console, mailbox, hook):
    assert "Authentication credentials invalid" in send_test(console, add_mail(console, mailbox, SECRET))
    hook.status = 403
    for url, cause in (
        (hook.url, "403"),
        (f"json://me:{SECRET}@127.0.0.1:{free_port()}/{SECRET}", "Connection refused"),
    ):
        path = console.post(f"{ADD}url", {"name": "Hook", "address": url})["Location"]
        page = console.post(path, {"test": ""}, follow=True).text
        assert cause in page and SECRET not in page
    refused = console.post(f"{ADD}url", {"name": "Odd", "address": f"nonsense://{SECRET}"}).text
    assert "does not understand" in refused
    pages = [console.get(f"/admin/{path}").text for path in ("alerts/", "accounts/historyentry/")]
    assert SECRET not in str([refused, pages])


def test_only_admins_touch_channels_and_a_member_sees_only_their_own_alerts(person, phone, channel):
    other = f.PersonFactory(label="Hidden")
    for one in (phone, Phone(other)):
        one.send(fall(hours=1))
    watch()
    Person.objects.filter(pk=person.pk).update(login=(login := f.LoginFactory()))
    (member := Client()).force_login(login)
    for path in (f"{ADD}url", f"/admin/alerts/channels/{channel.pk}/"):
        assert member.get(path).status_code == member.post(path, {"remove": ""}).status_code == 403
    assert member.post("/admin/alerts/", {"disk": "off"}).status_code == 403
    page = words(member.get("/admin/alerts/"))
    assert page.count("Fall: ") == 1 and "Hidden" not in page
    assert "A fall The household (Family)" in words(member.get(f"/admin/people/{person.pk}/alerts/"))


def test_a_channel_that_is_down_is_retried_with_back_off(console, phone, channel, hook, later):
    hook.status = 500
    phone.send(fall(hours=1))
    for seconds, asked in ((0, 1), (5, 1), (6, 2), (11, 2), (10, 3)):
        later(seconds=seconds)
        watch()
        assert hook.asked == asked
    assert re.search(
        "could not be sent to Family. The server keeps trying.*500", words(console.get("/admin/"))
    )
    hook.status = 200
    later(hours=1)
    watch()
    assert len(hook.received) == 1 and "could not be sent" not in words(console.get("/admin/"))


def test_it_gives_up_after_a_day(console, phone, channel, hook, later):
    hook.status = 500
    phone.send(fall(hours=1))
    for hours in (0, 23, 2, 2):
        later(hours=hours)
        watch()
    assert hook.asked == 3 and "gave up" in words(console.get("/admin/"))
    assert "To Family: not delivered" in words(console.get("/admin/alerts/"))
    hook.status = 200
    send_test(console, f"/admin/alerts/channels/{channel.pk}/")
    assert "gave up" not in words(console.get("/admin/"))


def test_removing_a_channel_sends_what_was_waiting_to_the_household(console, person, phone, channel, hook):
    down = Channel.objects.create(name="Down", url=f"json://127.0.0.1:{free_port()}", household=False)
    console.post(f"/admin/people/{person.pk}/alerts/", {"fall": down.pk})
    phone.send(fall(hours=1))
    watch()
    assert "has not been delivered yet" in words(console.get(f"/admin/people/{person.pk}/"))
    for _ in range(2):
        assert console.post(f"/admin/alerts/channels/{down.pk}/", {"remove": ""}).status_code == 302
    watch()
    assert len(falls(hook)) == 1
    assert "To a removed channel: not delivered. To Family: sent" in words(console.get("/admin/alerts/"))


def test_a_host_does_not_send_while_another_does(phone, channel, hook):
    phone.send(fall(hours=1))
    with holding(f"channel-{channel.pk}"):
        watch()
    assert not hook.asked and Delivery.objects.get().next_try


def falls(hook):
    return [message for message in hook.received if message["title"].endswith("Fall")]


def test_a_real_server_delivers_after_a_kill_and_past_a_slow_channel(server, hook):
    server.env["PULS_ALERT_URL"] = f"{hook.url}?rto=60"
    hook.open.clear()
    hook.status = 500
    with closing(Hook()) as quick:
        server.start()
        server.query(
            "INSERT INTO pulshealth_channel (name, url, household, with_readings, origin) "
            f"VALUES ('Quick', '{quick.url}', true, false, '')"
        )
        assert upload(server, "shared-sync", ndjson(fall(hours=1))).ok
        eventually(lambda: hook.asked and falls(quick))
        assert upload(
            server, "shared-sync", ndjson(f.category("IrregularHeartRhythmEvent", 0, ago(hours=1)))
        ).ok
        eventually(lambda: "Irregular" in str(quick.subjects()))
        assert hook.asked == 1
        server.kill()
        hook.status = 200
        hook.open.set()
        server.start()
        (message,) = eventually(lambda: [one for one in hook.received if "Fall" in one["title"]])
        assert f"{server.url}/admin/people/1/days/" in message["message"] and len(falls(quick)) == 1
    assert SECRET not in server.log.read_text()


@any_engine
def test_a_restore_sends_nothing_that_was_waiting_in_the_backup(server, hook, tmp_path):
    server.env["PULS_ALERT_URL"], hook.status = hook.url, 500
    assert upload(server.start(), "shared-sync", ndjson(fall(hours=2))).ok
    eventually(lambda: server.query("SELECT 1 FROM pulshealth_delivery WHERE attempts > 0"))
    server.stop()
    # As if the backup was made before the watcher had seen another fall.
    server.query("DELETE FROM pulshealth_alertcursor")
    server.query("UPDATE pulshealth_alert SET key = 'another'")
    server.query("UPDATE pulshealth_delivery SET next_try = due_at")
    server.command("backup", tmp_path / "backup")
    server.command("restore", tmp_path / "backup", "--force")
    hook.status = 200
    assert upload(
        server.start(), "shared-sync", ndjson(f.category("IrregularHeartRhythmEvent", 0, ago(hours=1)))
    ).ok
    eventually(lambda: "Irregular" in str(hook.subjects()))
    assert "Fall" not in str(hook.subjects())
    assert "not delivered" in (log := server.log.read_text()) and SECRET not in log
    assert server.query("SELECT COUNT(*) FROM pulshealth_alert WHERE NOT lasting") == [(2,)]


@any_engine
def test_an_alert_does_not_wait_for_the_job_worker(server, hook):
    server.env["PULS_ALERT_URL"] = hook.url
    server.start()
    eventually(lambda: sum("run_jobs" in process.cmdline() for process in server.processes()) == 2)
    # As if it were in the middle of an import or a backup.
    next(process for process in server.processes() if "run_jobs" in process.cmdline()).suspend()
    assert upload(server, "shared-sync", ndjson(fall(hours=1))).ok
    eventually(lambda: falls(hook))
    server.kill()


def test_an_apostrophe_is_part_of_the_address_and_an_odd_password_is_explained(console, mailbox):
    send_test(console, add_mail(console, mailbox, MAIL_PASSWORD, "o'neil@example.com"))
    assert mailbox.recipients == ["o'neil@example.com"]
    assert add_mail(console, mailbox, "pässword") is None
    Channel.objects.update(url=f"mailto://me:p%C3%A4ss@127.0.0.1:{mailbox.port}?from=a@example.net")
    assert "only ASCII" in send_test(console, f"/admin/alerts/channels/{Channel.objects.get().pk}/")


def test_a_plain_webhook_works_and_a_redirect_is_no_success(console, hook):
    address = f"http://127.0.0.1:{hook.server_port}/in/a%20b?key={SECRET}&format=x"
    path = console.post(f"{ADD}url", {"name": "Hook", "address": address})["Location"]
    assert "The test was sent" in send_test(console, path)
    assert hook.paths == [f"/in/a%20b?key={SECRET}&format=x"]
    hook.status = 301
    assert re.search("was not sent.*redirect", send_test(console, path))


def test_a_plain_webhook_needs_no_parameters(console, hook):
    address = f"http://127.0.0.1:{hook.server_port}/api/webhook/health"
    path = console.post(f"{ADD}url", {"name": "Hook", "address": address})["Location"]
    assert "The test was sent" in send_test(console, path)
    assert hook.paths == ["/api/webhook/health"]


def test_a_service_that_takes_over_four_seconds_gets_it_once(phone, channel, hook):
    hook.open.clear()
    Timer(4.5, hook.open.set).start()
    phone.send(fall(hours=1))
    watch()
    assert (hook.asked, Delivery.objects.get().error) == (1, "")


def test_discord_gets_no_markdown_and_no_mention(person, phone, channel, hook, monkeypatch):
    address = f"http://127.0.0.1:{hook.server_port}"
    Channel.objects.update(url=f"discord://{'1' * 18}/{'a' * 64}")
    monkeypatch.setattr(type(sending.parse(Channel.objects.get().url)), "notify_url", address)
    Person.objects.update(label="**x** @everyone [a](b)")
    phone.send(fall(hours=1))
    watch()
    assert hook.received[0]["content"].startswith("\\*\\*x\\*\\* @\u200beveryone \\[a\\](b): Fall")
