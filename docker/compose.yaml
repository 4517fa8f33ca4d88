# One node, which records its matches and resumes them. It needs a token key beside this file, which the
# container's user can read:
#     openssl rand -hex 32 > docker/token.key && sudo chown 65532 docker/token.key
#     docker compose -f docker/compose.yaml up
name: orrery

services:
  orrery:
    image: orrery
    build:
      context: ..
      dockerfile: docker/Dockerfile
    environment:
      ORRERY_SCENE: demo
      ORRERY_TOKEN_KEY: /run/secrets/token_key
      ORRERY_REMOTE: viewer # anyone who reaches the port may watch
      ORRERY_MAX_PER_ADDRESS: "10000" # Docker's proxy can make all clients seem to be one
      ORRERY_RECORD: /data/recordings
      ORRERY_RECORD_MAX_SIZE: "4096"
      ORRERY_RESUME: "true"
    ports:
      - "127.0.0.1:7700:7700"
    secrets: [token_key]
    volumes:
      - data:/data
    ulimits:
      nofile: 131072
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s
    restart: unless-stopped

secrets:
  token_key:
    file: token.key

volumes:
  data:
