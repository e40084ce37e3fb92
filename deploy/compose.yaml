# Put POSTGRES_PASSWORD (letters and digits) and PULS_PUBLIC_URL in deploy/.env, then:
#   docker compose -f deploy/compose.yaml up -d
#   docker compose -f deploy/compose.yaml logs server    # has the link for the first admin
services:
  server:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      DATABASE_URL: postgres://pulshealth:${POSTGRES_PASSWORD:?set it in deploy/.env}@database/pulshealth
      PULS_PUBLIC_URL: ${PULS_PUBLIC_URL:?the address that phones use, such as http://192.168.1.20:8080}
    ports:
      - "8080:8080"
    volumes:
      - data:/data
      # Better a folder on another disk, owned by user 1000.
      - backups:/backups
    depends_on:
      database:
        condition: service_healthy
    restart: unless-stopped
    stop_grace_period: 75s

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
