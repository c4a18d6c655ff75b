# Doornote with SearXNG as its engine and Valkey as its store.
#
# Put these in a file named .env beside this one, then run `docker compose up`:
#   DOORNOTE_API_KEY, DOORNOTE_SECRET and SEARXNG_SECRET, each from `openssl rand -hex 32`
#   your model provider's variables, such as OPENAI_API_KEY
services:
  doornote:
    build: .
    restart: unless-stopped
    # Drop the address to serve other machines.
    ports: ["127.0.0.1:4000:4000"]
    env_file:
      - path: .env
        required: false
    environment:
      DOORNOTE_API_KEY: ${DOORNOTE_API_KEY:?set it to the key that clients will send}
      DOORNOTE_SECRET: ${DOORNOTE_SECRET:?set it to a long random string, the same on every node}
      DOORNOTE_STORE: redis://valkey:6379
      SEARXNG_URL: http://searxng:8080
    volumes: ["doornote:/var/lib/doornote"]
    # Time for open streams to finish.
    stop_grace_period: 2m
    depends_on:
      searxng: { condition: service_healthy }
      valkey: { condition: service_healthy }

  # Neither of these two asks for a password, so neither publishes a port.
  searxng:
    # Its scrapers go stale, so pull it often.
    image: searxng/searxng:latest
    restart: unless-stopped
    environment:
      SEARXNG_SECRET: ${SEARXNG_SECRET:?set it to a long random string}
    volumes: ["./deploy/searxng.yml:/etc/searxng/settings.yml:ro"]
    healthcheck:
      test: ["CMD", "wget", "-qO-", "http://localhost:8080/healthz"]
      interval: 5s
      retries: 20

  valkey:
    image: valkey/valkey:8-alpine
    restart: unless-stopped
    # When memory is full, volatile-ttl drops the cache first, then the oldest turns, and never a counter.
    command: ["valkey-server", "--appendonly", "yes", "--maxmemory", "1gb", "--maxmemory-policy", "volatile-ttl"]
    volumes: ["valkey:/data"]
    healthcheck:
      test: ["CMD", "valkey-cli", "ping"]
      interval: 5s
      retries: 20

volumes:
  doornote:
  valkey:
