# Two replicas behind Caddy, which gets a certificate if PLAYGROUND_URL begins with https.
# docs/deploying.md says what to put in .env.
name: placement-playground

x-replica: &replica
  build: .
  init: true
  restart: unless-stopped
  environment:
    PLAYGROUND_URL: &url ${PLAYGROUND_URL:-http://localhost}
    PLAYGROUND_SECRET_KEY: ${PLAYGROUND_SECRET_KEY:?give it a long random value}
    PLAYGROUND_PROXIES: "*" # the replicas publish no port, so only the proxy reaches them
    DATABASE_URL: postgres://playground:${POSTGRES_PASSWORD:?give it letters and digits}@postgres/playground
    REDIS_URL: redis://redis
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_started}

services:
  one: *replica
  two: *replica

  proxy:
    image: caddy:2
    restart: unless-stopped
    environment:
      PLAYGROUND_URL: *url
    ports: ["80:80", "443:443"]
    configs:
      - {source: caddy, target: /etc/caddy/Caddyfile}
    volumes: ["certificates:/data"]
    depends_on: [one, two]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: playground
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?give it letters and digits}
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=playground]
      interval: 5s
      start_period: 60s
    volumes: ["database:/var/lib/postgresql/data"]

  redis: # it only passes on the news of rooms, so it keeps nothing
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]

configs:
  caddy:
    content: |
      {$$PLAYGROUND_URL} {
        reverse_proxy one:8000 two:8000 {
          lb_policy least_conn
          lb_try_duration 10s
          health_uri /healthz
          health_interval 5s
        }
      }

volumes:
  certificates:
  database:
