# docs/operating.md says what to put in .env.
name: rumbo

x-rumbo: &rumbo
  build: .
  init: true
  restart: unless-stopped
  # Sends that are under way get a minute to finish.
  stop_grace_period: 75s
  depends_on:
    postgres: {condition: service_healthy}
  environment:
    RUMBO_DATABASE_URL: postgresql://rumbo:${POSTGRES_PASSWORD:?Set it in .env}@postgres/rumbo
    RUMBO_SECRET_KEY: ${RUMBO_SECRET_KEY:?Set it in .env}
    RUMBO_PUBLIC_URL: ${RUMBO_PUBLIC_URL:-http://127.0.0.1:8400}
    RUMBO_ALLOWED_HOSTS: ${RUMBO_ALLOWED_HOSTS:-}
    RUMBO_METRICS_TOKEN: ${RUMBO_METRICS_TOKEN:-}

services:
  server:
    <<: *rumbo
    command: [serve, --host, 0.0.0.0, --workers, "0"]
    ports: ["127.0.0.1:8400:8400"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8400/readyz')"]
      start_period: 60s

  worker:
    <<: *rumbo
    command: [worker]
    deploy: {replicas: 2}

  postgres:
    image: postgres:17
    restart: unless-stopped
    command: [postgres, -c, max_connections=200, -c, max_wal_size=4GB, -c, log_error_verbosity=terse]
    shm_size: 256mb
    environment:
      POSTGRES_USER: rumbo
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, as the server that first sets up the cluster listens on a socket only.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, rumbo]
      interval: 2s
      retries: 60

volumes:
  postgres:
