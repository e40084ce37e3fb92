from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse

from accounts.admin.scope import AdminsOnly
from pulshealth.console.manage import backups
from pulshealth.models import BackupEvent


@admin.register(BackupEvent)
class BackupEventAdmin(AdminsOnly):
    # A restore's report may hold password hashes and channels' URLs.
    exclude = ["report"]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return backups.overview(request)
