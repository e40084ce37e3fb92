"""Runs an import, from a file's parser to the store, and undoes one."""
