from django.urls import path

from ingest.sync import reads, senders, upload
from ingest.sync.android_settings import android_settings

urlpatterns = [
    path("v1/batches", upload.batches),
    path("v1/senders/health-auto-export", senders.health_auto_export),
    path("v1/senders/health-connect", senders.from_health_connect),
    path("v1/senders/health-connect/settings", android_settings),
    path("v1/readings", senders.plain_readings),
    path("v1/capabilities", reads.capabilities),
    path("v1/stats", reads.stats),
    path("v1/digest", reads.digest),
    path("v1/uuids", reads.uuids),
]
