from collections.abc import Callable
from typing import Any

from django.urls import path

from accounts.admin.welcome import welcome
from pulshealth.console import backups, downloads, home, imports, members, people, recordings

PAGES: dict[str, tuple[str, Callable[..., Any]]] = {
    "job_progress": ("jobs/", home.job_progress),
    "restored": ("restored/", backups.review),
    "person": ("people/<int:pk>/", people.overview),
    "type": ("people/<int:pk>/types/<int:type_pk>/", people.type_page),
    "chart": ("people/<int:pk>/types/<int:type_pk>/chart/", people.chart),
    "download": ("people/<int:pk>/download/", downloads.table),
    "takeout": ("people/<int:pk>/takeout/", downloads.everything),
    "imports": ("people/<int:pk>/import/", imports.imports),
    "import_report": ("people/<int:pk>/imports/<int:import_pk>/", imports.import_report),
    "invite": ("people/<int:pk>/invite/", members.invite),
    "delete_person": ("people/<int:pk>/delete/", members.delete),
    "workout": ("workouts/<int:pk>/", recordings.workout_page),
    "gpx": ("workouts/<int:pk>/gpx/", recordings.route_file),
    "ecg": ("ecgs/<int:pk>/", recordings.ecg_page),
}


def patterns(guarded: Callable[..., Any]) -> list[Any]:
    pages = [path(route, guarded(view), name=name) for name, (route, view) in PAGES.items()]
    return [path("welcome/", welcome, name="welcome"), *pages]
