# Two replicas that share one Valkey. Put a load balancer with TLS before them, and name it in CHAINTOOL_PUBLIC_URL.
x-replica: &replica
  build: .
  restart: unless-stopped
  depends_on: [valkey]
  environment:
    CHAINTOOL_API_KEYS: ${CHAINTOOL_API_KEYS:?set it to one or more keys}
    CHAINTOOL_PUBLIC_URL: ${CHAINTOOL_PUBLIC_URL:-http://127.0.0.1:8747}
    CHAINTOOL_STORE: redis://valkey:6379
    ETHERSCAN_API_KEY: ${ETHERSCAN_API_KEY:-}

services:
  first:
    <<: *replica
    ports: ["127.0.0.1:8747:8747"]
  second:
    <<: *replica
    ports: ["127.0.0.1:8748:8747"]
  valkey:
    image: valkey/valkey:9
    restart: unless-stopped
    command: [valkey-server, --maxmemory, 512mb, --maxmemory-policy, allkeys-lru]
