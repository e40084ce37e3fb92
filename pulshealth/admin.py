from django.contrib import admin

from accounts.admin.scope import AdminsOnly
from pulshealth.models import BackupEvent

admin.site.register(BackupEvent, AdminsOnly, list_display=["created_at", "kind", "file", "error"])
