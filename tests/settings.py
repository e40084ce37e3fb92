"""Settings for tests and checks. They never touch a real store, whatever the environment or .env says."""

import atexit
import os
import shutil
import tempfile

from tests.support.server import SETTING_NAMES

_folder = tempfile.mkdtemp(prefix="puls-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)

os.environ.update(dict.fromkeys(SETTING_NAMES, ""))
os.environ["PULS_DATA_DIR"] = _folder
os.environ["DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")

from pulshealth.settings import *  # noqa: E402, F403
from pulshealth.settings import DATABASES  # noqa: E402

if not os.environ["DATABASE_URL"]:
    # A file, since an in-memory database has no write-ahead log and no second connection.
    DATABASES["default"]["TEST"] = {"NAME": f"{_folder}/test.sqlite3"}
PULS_ALLOWED_HOSTS = ["testserver"]
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True
