from ingest.admin import tables  # noqa: F401 (importing registers the models)
