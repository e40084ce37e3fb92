from django.urls import path

from productapi.mcp import measurements, overview, records  # noqa: F401 (importing registers the tools)
from productapi.mcp.server import server

urlpatterns = [path("mcp", server, name="mcp"), path("mcp/", server)]
