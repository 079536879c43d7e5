"""Settings, fed by the environment. docs/deploying.md lists the variables."""

from pathlib import Path

import environ

from playground.data_folder import data_folder, secret_key

env = environ.Env()

_PACKAGE = Path(__file__).parent
# A wheel carries the templates and static files inside the package.
_ASSETS = _PACKAGE / "assets" if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent
DATA_DIR = data_folder()

DEBUG = env.bool("PLAYGROUND_DEBUG", default=False)
SECRET_KEY = secret_key(DATA_DIR)
ALLOWED_HOSTS = env.list("PLAYGROUND_HOSTS", default=["localhost", "127.0.0.1", "[::1]"])

WORKERS = env.int("PLAYGROUND_WORKERS", default=2)
RUN_SECONDS = env.float("PLAYGROUND_RUN_SECONDS", default=60)
WORKER_MEGABYTES = env.int("PLAYGROUND_WORKER_MB", default=3072)
DATA_UPLOAD_MAX_MEMORY_SIZE = env.int("PLAYGROUND_TEXT_MB", default=100) * 2**20
FILE_UPLOAD_MAX_MEMORY_SIZE = DATA_UPLOAD_MAX_MEMORY_SIZE  # unshared text stays off the disk
ROOM_HOURS = env.float("PLAYGROUND_ROOM_HOURS", default=12)  # after the presenter's last move
ROOM_PEOPLE = env.int("PLAYGROUND_ROOM_PEOPLE", default=500)
ROOM_TEXT_MEGABYTES = env.float("PLAYGROUND_ROOM_TEXT_MB", default=10)

INSTALLED_APPS = [
    "playground.runs",  # before staticfiles, so that its runserver wins
    "playground.scenarios",
    "playground.editor",
    "playground.workshops",
    "django.contrib.staticfiles",
    "django_ace",
    "django_htmx",
    "rest_framework",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "servestatic.middleware.ServeStaticMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "playground.urls"
ASGI_APPLICATION = "playground.asgi.application"

CHANNEL_LAYERS = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}}

DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": DATA_DIR / "playground.sqlite3",
        "OPTIONS": {"transaction_mode": "IMMEDIATE", "timeout": 20},
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
SERVESTATIC_USE_FINDERS = True  # no collectstatic step
SERVESTATIC_MAX_AGE = 0  # the names carry no hash, so browsers must ask whether a file changed

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [],
    "DEFAULT_PERMISSION_CLASSES": [],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "EXCEPTION_HANDLER": "playground.scenarios.errors.as_error_list",
    "UNAUTHENTICATED_USER": None,
}

USE_I18N = False
TIME_ZONE = "UTC"
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"console": {"class": "logging.StreamHandler", "level": "ERROR"}},
    "root": {"handlers": ["console"]},
}
