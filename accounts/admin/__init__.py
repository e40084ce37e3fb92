from accounts.admin import history, logins, people, tokens  # noqa: F401 (importing registers the models)
