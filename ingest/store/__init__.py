"""The one write path, which sync, import and the demo share."""
