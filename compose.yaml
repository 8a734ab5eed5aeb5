# The server and PostgreSQL. Settings come from .env: see docs/hosting.md.
name: tddbot

services:
  tddbot:
    build: .
    restart: unless-stopped
    init: true
    env_file:
      - path: .env
        required: false
    environment:
      TDDBOT_DATA_DIR: /data
      TDDBOT_DATABASE_URL: postgresql://tddbot@postgres/tddbot
      # Kept out of the URL, where it would need escaping.
      PGPASSWORD: &password ${POSTGRES_PASSWORD:?set it in .env to a random text}
    ports:
      - 127.0.0.1:3000:3000 # plain HTTP, for a proxy or tunnel on this machine
    volumes:
      - data:/data # set-up saves the App's credentials here
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 1m
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:17
    restart: unless-stopped
    command: [postgres, -c, max_connections=200]
    environment:
      POSTGRES_USER: tddbot
      POSTGRES_PASSWORD: *password
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since it answers on its socket while it is still being set up.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=tddbot]
      interval: 5s
      retries: 20

volumes:
  data:
  postgres:
