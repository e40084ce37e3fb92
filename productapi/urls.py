from django.http import HttpRequest, JsonResponse
from django.urls import path

from productapi.health import health


def healthz(request: HttpRequest) -> JsonResponse:
    state = health()
    return JsonResponse(state, status=200 if state["ok"] else 503)


urlpatterns = [path("healthz", healthz)]
