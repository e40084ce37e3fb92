from django.urls import path

# Importing them registers their tools.
from productapi.mcp import measurements, metrics, overview, records, trends, vitals, workouts_doses_moods  # noqa: F401
from productapi.mcp.server import endpoint

urlpatterns = [path("mcp", endpoint, name="mcp"), path("mcp/", endpoint)]
