# The server with SQLite on a volume. Settings go in deploy/.env: see docs/setup.md.
services:
  server:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    # A name without a value passes that setting on, if it is set.
    environment:
      PULS_DATA_DIR: /relative/..${PULS_DATA_DIR:-/data}
      PULS_BACKUP_DIR: /relative/..${PULS_BACKUP_DIR:-/backups}
      PULS_WORKERS:
      PULS_PUBLIC_URL:
      PULS_CONSOLE_URL:
      PULS_REQUIRE_2FA:
      PULS_ALLOWED_HOSTS:
      PULS_TOKEN:
      PULS_API_TOKEN:
      PULS_USER_ID:
      PULS_MULTI_USER:
      PULS_TIME_ZONE:
      PULS_BACKUP_KEEP:
      PULS_BACKUP_RECIPIENT:
      PULS_BACKUP_COMMAND:
      PULS_BACKUP_COMMAND_SECONDS:
      PULS_DELETED_KEEP_DAYS:
      PULS_ALERT_URL:
      TRUST_PROXY_HEADERS:
      DATABASE_URL:
      PULS_SECRET_KEY:
    ports:
      - ${PULS_BIND:-8080}:8080
    # If a folder is set, it is one of this machine's. User 1000 must own it.
    # Compose has no "if", hence "/relative/..". With it /mnt/x stays /mnt/x, as it must since the store knows
    # its backups by their paths, and ./x becomes /relative/.../x, which is absolute and covers nothing else.
    # The slash after a set folder stops Compose from taking a bare name for a volume.
    volumes:
      - ${PULS_DATA_DIR:-data}${PULS_DATA_DIR:+/}:/relative/..${PULS_DATA_DIR:-/data}
      - ${PULS_BACKUP_DIR:-backups}${PULS_BACKUP_DIR:+/}:/relative/..${PULS_BACKUP_DIR:-/backups}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/healthz')"]
      interval: 1m
      # An upgrade of a large store takes a while.
      start_period: 30m
    restart: unless-stopped
    stop_grace_period: 75s

volumes:
  data:
  backups:
