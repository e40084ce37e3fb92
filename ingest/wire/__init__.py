"""The sync protocol's wire format: from a request body to a typed batch."""
