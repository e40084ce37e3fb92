from django.urls import path

# Importing them registers their tools.
from productapi.mcp import (  # noqa: F401
    findings,
    measurements,
    metrics,
    overview,
    records,
    relations,
    training,
    trends,
    vitals,
    workouts_doses_moods,
)
from productapi.mcp.server import endpoint

urlpatterns = [path("mcp", endpoint, name="mcp"), path("mcp/", endpoint)]
