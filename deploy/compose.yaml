# The server with PostgreSQL. deploy/.env needs POSTGRES_PASSWORD, of letters and digits: see docs/setup.md.
services:
  server:
    extends:
      file: compose.sqlite.yaml
      service: server
    environment:
      DATABASE_URL: postgres://pulshealth:${POSTGRES_PASSWORD:?set it in deploy/.env}@database/pulshealth
    depends_on:
      database:
        condition: service_healthy

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: pulshealth
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username pulshealth
      interval: 5s
    restart: unless-stopped

volumes:
  data:
  backups:
  postgres:
