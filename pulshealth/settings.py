from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from uuid import UUID

import platformdirs
from dotenv import load_dotenv

from accounts.pairing import clean_base_url
from pulshealth import __version__, config
from pulshealth.config import setting

VERSION = __version__
PACKAGE_DIR = Path(__file__).resolve().parent
# The wheel carries templates/ and fixtures/ inside the package; a checkout has them beside it.
BASE_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent
FIXTURES_DIR = BASE_DIR / "fixtures"

# django-environ's own reader skips `NAME = value`, and logs the line, which may hold a token.
for env_file in (Path(".env"), BASE_DIR / ".env"):
    load_dotenv(env_file, encoding="utf-8-sig", interpolate=False)

PROTOCOL_DEFAULT_USER = UUID("5ea4d000-0000-4000-8000-000000000001")
READ_DEADLINE_SECONDS = 30.0

PULS_DATA_DIR = setting("PULS_DATA_DIR", config.folder, platformdirs.user_data_path("pulshealth"))
PULS_BIND = setting("PULS_BIND", config.bind, "127.0.0.1:8080")
PULS_WORKERS = setting("PULS_WORKERS", config.whole_number(1), 2)
PULS_PUBLIC_URL = setting("PULS_PUBLIC_URL", clean_base_url, "")
PULS_CONSOLE_URL = setting("PULS_CONSOLE_URL", config.console_url(PULS_PUBLIC_URL), PULS_PUBLIC_URL)
PULS_REQUIRE_2FA = setting("PULS_REQUIRE_2FA", config.flag, False)
PULS_ALLOWED_HOSTS: list[str] = setting("PULS_ALLOWED_HOSTS", config.host_names, [])
PULS_TOKEN = setting("PULS_TOKEN", config.shared_token, "")
PULS_API_TOKEN = setting("PULS_API_TOKEN", config.shared_token, "")
PULS_USER_ID = setting("PULS_USER_ID", config.user_id, PROTOCOL_DEFAULT_USER)
PULS_MULTI_USER = setting("PULS_MULTI_USER", config.flag, False)
PULS_TIME_ZONE = setting("PULS_TIME_ZONE", config.zone, "")
PULS_BACKUP_DIR = setting("PULS_BACKUP_DIR", config.folder, PULS_DATA_DIR / "backups")
PULS_BACKUP_KEEP = setting("PULS_BACKUP_KEEP", config.whole_number(0), 3)
PULS_BACKUP_RECIPIENT: list[str] = setting("PULS_BACKUP_RECIPIENT", config.age_recipients, [])
PULS_BACKUP_COMMAND: list[str] = setting("PULS_BACKUP_COMMAND", config.command_line, [])
PULS_BACKUP_COMMAND_SECONDS = setting("PULS_BACKUP_COMMAND_SECONDS", config.whole_number(1, 86_400), 7200)
PULS_DELETED_KEEP_DAYS = setting("PULS_DELETED_KEEP_DAYS", config.whole_number(0, 36_500), 30)
PULS_ALERT_URL = setting("PULS_ALERT_URL", config.alert_url, "")
TRUST_PROXY_HEADERS = setting("TRUST_PROXY_HEADERS", config.flag, False)

_sqlite = config.sqlite_database(PULS_DATA_DIR / "pulshealth.sqlite3")
DATABASES = {"default": setting("DATABASE_URL", config.database, _sqlite)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
SECRET_KEY = setting("PULS_SECRET_KEY", str, config.secret_key(PULS_DATA_DIR))
DEBUG = False

INSTALLED_APPS = [
    # First, so that their admin pages exist by the time `accounts` removes them.
    "django_otp.plugins.otp_static",
    "django_otp.plugins.otp_totp",
    "django_mcpz.oauth",
    "pulshealth",
    "productapi",
    "ingest",
    "accounts",
    "unfold.apps.BasicAppConfig",
    "pulshealth.console.apps.ConsoleConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.contrib.humanize",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "pulshealth.middleware.log_requests",
    "pulshealth.middleware.check_host",
    "pulshealth.middleware.guard_responses",
    "pulshealth.middleware.choose_language",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
]
ROOT_URLCONF = "pulshealth.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [BASE_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

# This list cannot say "any private address", so middleware.check_host decides.
ALLOWED_HOSTS = ["*"]
_public = urlsplit(PULS_PUBLIC_URL)
FORCE_SCRIPT_NAME = _public.path or None
CSRF_TRUSTED_ORIGINS = [url.removesuffix(_public.path) for url in (PULS_CONSOLE_URL, PULS_PUBLIC_URL) if url]
USE_X_FORWARDED_HOST = TRUST_PROXY_HEADERS
# Browsers ignore this header over plain http on a LAN, and complain of it.
SECURE_CROSS_ORIGIN_OPENER_POLICY = None
# Cookies ignore ports, and a home machine often runs other Django sites.
SESSION_COOKIE_NAME = "puls_session"
CSRF_FAILURE_VIEW = "pulshealth.errors.stale_form"
LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"
OTP_TOTP_ISSUER = "PulsHealth"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]

# Files are discarded everywhere but on the import page, which sets its own handler.
FILE_UPLOAD_HANDLERS: list[str] = []
FILE_UPLOAD_TEMP_DIR = PULS_DATA_DIR / "uploads"
FILE_UPLOAD_TEMP_DIR.mkdir(mode=0o700, exist_ok=True)

STATIC_URL = f"{_public.path}/static/"
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 600

LANGUAGE_CODE = "en"
# Each by its own name. CONTRIBUTING.md says how to add one.
LANGUAGES = [("en", "English"), ("de", "Deutsch"), ("es", "Español")]
LANGUAGE_COOKIE_NAME = "puls_language"
FORMAT_MODULE_PATH = "pulshealth.formats"
TIME_ZONE = PULS_TIME_ZONE or "UTC"

LOGGING: dict[str, Any] = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"()": "pulshealth.logs.PrivateFormatter"}},
    "handlers": {
        "stderr": {"class": "logging.StreamHandler", "formatter": "plain"},
        "nowhere": {"class": "logging.NullHandler"},
    },
    "root": {"handlers": ["stderr"], "level": "INFO"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        # Its lines quote URLs and messages. `alerts.sending` reads them, and they go nowhere else.
        "apprise": {"handlers": ["nowhere"], "level": "DEBUG", "propagate": False},
        # Its warnings quote URLs too.
        "urllib3": {"level": "ERROR"},
        "django.request": {"filters": ["crashes_only"]},
    },
    "filters": {"crashes_only": {"()": "pulshealth.logs.CrashesOnly"}},
}

REST_FRAMEWORK = {"DEFAULT_SCHEMA_CLASS": "productapi.schema.EndpointSchema", "UNAUTHENTICATED_USER": None}
SPECTACULAR_SETTINGS = {
    "OAS_VERSION": "3.1.0",
    "TITLE": "PulsHealth Product API",
    "VERSION": VERSION,
    "DESCRIPTION": (
        "Reads a household's health data. Answers give times as epoch milliseconds. A range includes its "
        "start and not its end, and days start at midnight in each person's zone. To try a call, get a read "
        "token in the console and give it to Authorize."
    ),
    "SORT_OPERATIONS": False,
    "SORT_OPERATION_PARAMETERS": False,
    "POSTPROCESSING_HOOKS": [],
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
}

UNFOLD = {
    "SITE_TITLE": "PulsHealth",
    "SITE_HEADER": "PulsHealth",
    "SITE_SYMBOL": "favorite",
    "SITE_URL": None,
    "SHOW_HISTORY": False,
    "LOGIN": {"form": "pulshealth.console.site.LoginForm"},
    "ACCOUNT": {"navigation": "pulshealth.console.navigation.account_menu"},
    "SIDEBAR": {"navigation": "pulshealth.console.navigation.sidebar"},
    "STYLES": [f"{STATIC_URL}console/console.css", f"{STATIC_URL}console/frame.css"],
    "SCRIPTS": [f"{STATIC_URL}console/frame.js"],
    "SITE_FAVICONS": [{"rel": "icon", "type": "image/svg+xml", "href": f"{STATIC_URL}console/icon.svg"}],
    "COLORS": {
        "primary": {
            str(weight): f"oklch({lightness}% {chroma} 12)"
            for weight, lightness, chroma in (
                (50, 97, 0.015),
                (100, 94, 0.03),
                (200, 89, 0.06),
                (300, 81, 0.11),
                (400, 72, 0.17),
                (500, 65, 0.21),
                (600, 57, 0.21),
                (700, 50, 0.19),
                (800, 44, 0.17),
                (900, 38, 0.14),
                (950, 27, 0.1),
            )
        }
    },
}
