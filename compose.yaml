# The bot, its console and PostgreSQL. See docs/running.md.
services:
  bot:
    build: .
    command: [run, --console]
    init: true
    restart: unless-stopped
    # The group that may read config.toml.
    group_add: ["${CONFIG_GID:?Put CONFIG_GID in .env, as docs/running.md shows}"]
    environment:
      MODGATE_STORE__URL: postgresql://modgate@database/modgate
      PGPASSWORD: &password ${POSTGRES_PASSWORD:?Put a POSTGRES_PASSWORD of your own in .env}
    volumes:
      - bot:/var/lib/modgate
      - type: bind
        source: ./config.toml
        target: /var/lib/modgate/config.toml
        read_only: true
    ports: ["127.0.0.1:8765:8765"]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    logging:
      driver: local
    depends_on:
      database:
        condition: service_healthy

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: modgate
      POSTGRES_PASSWORD: *password
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=modgate]
      interval: 5s
      retries: 12

volumes:
  bot:
  database:
