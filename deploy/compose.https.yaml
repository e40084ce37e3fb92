# https on top of either other file. deploy/.env needs PULS_HOST, such as health.example.net.
services:
  server:
    environment:
      PULS_PUBLIC_URL: https://${PULS_HOST:?set the host name in deploy/.env}
      TRUST_PROXY_HEADERS: "true"
    # Only Caddy can reach it, so its headers can be trusted.
    ports: !reset []

  caddy:
    image: caddy:2
    command: [caddy, reverse-proxy, --from, "${PULS_HOST}", --to, "server:8080"]
    ports:
      - 80:80
      - 443:443
    volumes:
      - certificates:/data
    restart: unless-stopped

volumes:
  certificates:
