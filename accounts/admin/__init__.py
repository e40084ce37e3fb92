# First, since a form takes its labels from the model when its module is imported.
from accounts.admin import names  # noqa: F401

# isort: split
from accounts.admin import history, logins, people, tokens  # noqa: F401 (importing registers the models)
