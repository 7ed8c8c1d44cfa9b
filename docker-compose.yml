# `docker compose up`, then open http://127.0.0.1:8080. Settings go in .env; see docs/compose.md.
name: frontdesk

x-confined: &confined
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-stores: &stores
  postgres: { condition: service_healthy }
  qdrant: { condition: service_healthy }

x-frontdesk: &frontdesk
  <<: *confined
  image: frontdesk:local
  env_file: [{ path: .env, required: false }]
  environment:
    FRONTDESK_SECRETS: /keys
    FRONTDESK_QDRANT_URL: ${FRONTDESK_QDRANT_URL:-http://qdrant:6333}
    FRONTDESK_MODEL: ${FRONTDESK_MODEL:-ollama_chat/qwen3:4b-instruct}
    FRONTDESK_MODEL_API_BASE: ${FRONTDESK_MODEL_API_BASE:-http://ollama:11434}
    FRONTDESK_DEMO: ${FRONTDESK_DEMO:-false}
  volumes: ["frontdesk-keys:/keys:ro"]
  depends_on: *stores
  stop_grace_period: 30s
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/readyz', timeout=4)"]
    interval: 10s
    start_period: 3m

services:
  api:
    <<: *frontdesk
    build: { context: ., dockerfile: deploy/Dockerfile, args: [EMBEDDING_MODELS] }
    command: [frontdesk, serve, api, --host, 0.0.0.0, --port, "8080"]
    ports: ["${PUBLISH:-127.0.0.1:8080}:8080"]
    depends_on:
      <<: *stores
      pull: { condition: service_completed_successfully, required: false }

  worker:
    <<: *frontdesk
    command: [frontdesk, serve, worker, --host, 0.0.0.0, --port, "8080"]

  ingest:
    <<: *frontdesk
    command: [frontdesk, serve, ingest, --host, 0.0.0.0, --port, "8080"]

  # Makes the secrets, and hands Ollama its volume, which Docker creates for root.
  setup:
    image: postgres:17.11
    entrypoint: [sh, -c, "sh /keys.sh /keys && chown 10001:10001 /ollama"]
    network_mode: none
    volumes:
      - ./deploy/keys.sh:/keys.sh:ro
      - frontdesk-keys:/keys/frontdesk
      - postgres-key:/keys/postgres
      - qdrant-key:/keys/qdrant
      - ollama:/ollama

  postgres:
    <<: *confined
    image: postgres:17.11
    user: "999:999"
    shm_size: 512mb # parallel queries exhaust the default of 64 MB
    command: [postgres, -c, max_connections=300, -c, log_error_verbosity=terse]
    environment:
      POSTGRES_PASSWORD_FILE: /keys/password
      PGDATA: /var/lib/postgresql/data/pgdata
    tmpfs: [/tmp, "/var/run/postgresql:uid=999,gid=999"]
    volumes:
      - postgres:/var/lib/postgresql/data
      - postgres-key:/keys:ro
      - ./helm/frontdesk/files/postgres-role.sql:/docker-entrypoint-initdb.d/role.sql:ro
    depends_on: &set-up
      setup: { condition: service_completed_successfully }
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, postgres]
      interval: 5s
      start_period: 1m

  qdrant:
    <<: *confined
    image: qdrant/qdrant:v1.20.2-unprivileged
    entrypoint: [bash, -c, "QDRANT__SERVICE__API_KEY=$$(cat /keys/key) && export QDRANT__SERVICE__API_KEY && exec ./entrypoint.sh"]
    environment:
      QDRANT__TELEMETRY_DISABLED: "true"
      QDRANT_INIT_FILE_PATH: /tmp/initialized
    tmpfs: [/tmp, "/qdrant/snapshots:uid=1000,gid=1000"]
    volumes: ["qdrant:/qdrant/storage", "qdrant-key:/keys:ro"]
    depends_on: *set-up
    healthcheck:
      test: [CMD, bash, -c, "exec 3<>/dev/tcp/127.0.0.1/6333; printf 'GET /readyz HTTP/1.0\\r\\n\\r\\n' >&3; head -1 <&3 | grep -q 200"]
      interval: 5s
      start_period: 2m

  ollama:
    <<: *confined
    image: ollama/ollama:0.32.15
    user: "10001:10001"
    environment:
      HOME: /data
      OLLAMA_NO_CLOUD: "1"
      LLAMA_ARG_CACHE_RAM: ${LLAMA_ARG_CACHE_RAM:-1024} # MiB of cached prompts, which would otherwise grow to 8 GiB
    volumes: ["ollama:/data"]
    depends_on: *set-up
    healthcheck:
      test: [CMD, ollama, list]
      interval: 5s
      start_period: 1m

  pull:
    <<: *confined
    restart: "no"
    image: ollama/ollama:0.32.15
    user: "10001:10001"
    entrypoint:
      - sh
      - -c
      - |
        case "$$MODEL" in ollama*/*) name=$${MODEL#*/} ;; *) exit 0 ;; esac
        ollama show "$$name" >/dev/null 2>&1 || ollama pull "$$name"
    environment:
      HOME: /tmp
      OLLAMA_HOST: ollama:11434
      MODEL: ${FRONTDESK_MODEL:-ollama_chat/qwen3:4b-instruct}
    depends_on:
      ollama: { condition: service_healthy }

volumes:
  frontdesk-keys:
  postgres-key:
  qdrant-key:
  postgres:
  qdrant:
  ollama:
