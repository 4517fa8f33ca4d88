# Three nodes and three NATS servers, at http://127.0.0.1:7701/, 7702 and 7703. It needs a token key beside this
# file, which the containers' user can read:
#     openssl rand -hex 32 > docker/token.key && sudo chown 65532 docker/token.key
#     docker compose -f docker/compose.cluster.yaml up
# NATS has no credentials here, since only these containers are on its network.
name: orrery-cluster

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

x-nats: &nats
  <<: *confined
  image: nats:2.9
  networks: [nats]

x-node: &node
  <<: *confined
  image: orrery
  build:
    context: ..
    dockerfile: docker/Dockerfile
  depends_on: [nats-1, nats-2, nats-3]
  networks: [default, nats]
  secrets: [token_key]
  ulimits:
    nofile: 131072
  stop_grace_period: 30s

x-settings: &settings
  ORRERY_SCENE: demo
  ORRERY_NATS: nats://nats-1:4222,nats://nats-2:4222,nats://nats-3:4222
  ORRERY_TOKEN_KEY: /run/secrets/token_key
  ORRERY_REMOTE: viewer # anyone who reaches a port may watch
  ORRERY_MAX_PER_ADDRESS: "10000" # Docker's proxy can make all clients seem to be one
  ORRERY_RECORD_MAX_SIZE: "4096"

services:
  nats-1:
    <<: *nats
    command: --name nats-1 --jetstream --store_dir /data --cluster_name orrery --cluster nats://0.0.0.0:6222 --routes nats://nats-2:6222,nats://nats-3:6222
    volumes: [nats-1:/data]
  nats-2:
    <<: *nats
    command: --name nats-2 --jetstream --store_dir /data --cluster_name orrery --cluster nats://0.0.0.0:6222 --routes nats://nats-1:6222,nats://nats-3:6222
    volumes: [nats-2:/data]
  nats-3:
    <<: *nats
    command: --name nats-3 --jetstream --store_dir /data --cluster_name orrery --cluster nats://0.0.0.0:6222 --routes nats://nats-1:6222,nats://nats-2:6222
    volumes: [nats-3:/data]

  node-1:
    <<: *node
    environment: {<<: *settings, ORRERY_NODE: node-1, ORRERY_ADVERTISE: "127.0.0.1:7701"}
    ports: ["127.0.0.1:7701:7700"]
  node-2:
    <<: *node
    environment: {<<: *settings, ORRERY_NODE: node-2, ORRERY_ADVERTISE: "127.0.0.1:7702"}
    ports: ["127.0.0.1:7702:7700"]
  node-3:
    <<: *node
    environment: {<<: *settings, ORRERY_NODE: node-3, ORRERY_ADVERTISE: "127.0.0.1:7703"}
    ports: ["127.0.0.1:7703:7700"]

networks:
  nats:
    internal: true

secrets:
  token_key:
    file: token.key

volumes:
  nats-1:
  nats-2:
  nats-3:
