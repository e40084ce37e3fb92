from django.contrib import admin
from django.urls import include, path

urlpatterns = [
    path("", include("ingest.urls")),
    path("", include("productapi.urls")),
    path("", include("productapi.mcp.urls")),
    path("", include("accounts.oauth")),
    path("admin/", admin.site.urls),
]

handler400 = "pulshealth.errors.bad_request"
handler403 = "pulshealth.errors.forbidden"
handler404 = "pulshealth.errors.not_found"
handler500 = "pulshealth.errors.server_error"
