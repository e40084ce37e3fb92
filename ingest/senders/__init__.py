"""Translators from other apps' JSON to the typed batch. They do not touch the database."""
