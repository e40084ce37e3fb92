from collections.abc import Callable
from typing import Any

from django.urls import path

from accounts.admin import consent, logging_in
from accounts.admin.welcome import welcome
from pulshealth.console import notices
from pulshealth.console.health import (
    compare,
    day,
    downloads,
    home,
    labs,
    medicine_list,
    medicines,
    notes,
    person,
    recordings,
    seen,
    typed_readings,
    workouts,
)
from pulshealth.console.health.report import pages as report
from pulshealth.console.health.today import home_screen
from pulshealth.console.health.today.page import today
from pulshealth.console.manage import (
    alerts,
    backups,
    channels,
    delete_person,
    devices,
    imports,
    login_links,
    own_alerts,
    pairing_status,
    preferences,
    recently_deleted,
    sharing,
    sources,
    table_preview,
)

PAGES: dict[str, tuple[str, Callable[..., Any]]] = {
    "job_progress": ("jobs/", home.job_progress),
    "preferences": ("preferences/", preferences.edit),
    "devices": ("devices/", devices.devices),
    "second_factor": ("second-factor/", logging_in.own_settings),
    "authorize": ("authorize/", consent.authorize),
    "links": ("links/", login_links.open_links),
    "reset_link": ("links/reset/<key:login_pk>/", login_links.reset_link),
    "pairing_status": ("accounts/token/<key:pk>/status/", pairing_status.pairing_status),
    "restored": ("restored/", backups.review),
    "download_backup": ("backups/<key:event_pk>/download/", backups.download),
    "dismiss": ("dismiss/", notices.dismiss),
    "alerts": ("alerts/", alerts.alerts),
    "add_channel": ("alerts/channels/add/", channels.add),
    "channel": ("alerts/channels/<key:channel_pk>/", channels.edit),
    "relay": ("alerts/servers/", channels.relay),
    "own_alerts": ("alerts/mine/", own_alerts.own_alerts),
    "rules": ("people/<key:pk>/alerts/", alerts.person_rules),
    "person": ("people/<key:pk>/", person.overview),
    "today": ("people/<key:pk>/today/", today),
    "today_manifest": ("people/<key:pk>/today/manifest.json", home_screen.manifest),
    "today_worker": ("people/<key:pk>/today/worker.js", home_screen.worker),
    "seen": ("people/<key:pk>/seen/", seen.mark),
    "type": ("people/<key:pk>/types/<key:type_pk>/", person.type_page),
    "chart": ("people/<key:pk>/types/<key:type_pk>/chart/", person.chart),
    "day": ("people/<key:pk>/days/<str:day>/", day.day_page),
    "compare": ("people/<key:pk>/compare/", compare.compare),
    "medicines": ("people/<key:pk>/medicines/", medicines.medicines_page),
    "add_medicine": ("people/<key:pk>/medicines/add/", medicine_list.add),
    "listed_medicine": ("people/<key:pk>/medicines/<key:plan_pk>/", medicine_list.edit),
    "labs": ("people/<key:pk>/labs/", labs.labs),
    "lab": ("people/<key:pk>/labs/test/", labs.one_test),
    "notes": ("people/<key:pk>/notes/", notes.notes),
    "note": ("people/<key:pk>/notes/<key:note_pk>/", notes.edit),
    "workouts": ("people/<key:pk>/workouts/", workouts.workouts_page),
    "report": ("people/<key:pk>/report/", report.report),
    "download": ("people/<key:pk>/download/", downloads.table),
    "takeout": ("people/<key:pk>/takeout/", downloads.everything),
    "imports": ("people/<key:pk>/import/", imports.imports),
    "table_preview": ("people/<key:pk>/import/table/", table_preview.table_preview),
    "import_report": ("people/<key:pk>/imports/<key:import_pk>/", imports.import_report),
    "readings": ("people/<key:pk>/readings/", typed_readings.add),
    "reading": ("people/<key:pk>/readings/<key:reading_pk>/", typed_readings.edit),
    "deleted": ("people/<key:pk>/deleted/", recently_deleted.recently_deleted),
    "sources": ("people/<key:pk>/sources/", sources.sources_page),
    "invite": ("people/<key:pk>/invite/", login_links.invite),
    "sharing": ("people/<key:pk>/sharing/", sharing.sharing),
    "delete_person": ("people/<key:pk>/delete/", delete_person.delete),
    "workout": ("workouts/<key:pk>/", recordings.workout_page),
    "gpx": ("workouts/<key:pk>/gpx/", recordings.route_file),
    "ecg": ("ecgs/<key:pk>/", recordings.ecg_page),
}


def patterns(guarded: Callable[..., Any]) -> list[Any]:
    pages = [path(route, guarded(view), name=name) for name, (route, view) in PAGES.items()]
    return [
        path("welcome/", welcome, name="welcome"),
        path("login/code/", logging_in.second_step, name="second_step"),
        *pages,
    ]
