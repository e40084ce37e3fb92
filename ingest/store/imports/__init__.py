"""Which rows an import has added or also holds, so that files never count twice and each can be undone."""
