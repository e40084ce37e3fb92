from django.urls import path

from ingest.sync import reads, upload

urlpatterns = [
    path("v1/batches", upload.batches),
    path("v1/capabilities", reads.capabilities),
    path("v1/stats", reads.stats),
    path("v1/digest", reads.digest),
    path("v1/uuids", reads.uuids),
]
