from accounts.admin import logins, people, tokens  # noqa: F401 (importing registers the models)
