# docker compose up --build --wait --scale executor=3
# docs/deploy.md shows how to submit from the host.

x-daemon: &daemon
  build:
    context: ..
    dockerfile: docker/Dockerfile
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

# The network is this project's own, and its ports are published to the host's loopback alone.
x-private-network: &private-network
  HIBANA_HOST: 0.0.0.0
  HIBANA_TRUSTED_NETWORK: "true"

services:
  master:
    <<: *daemon
    command: [master]
    environment:
      <<: *private-network
      # The name by which other containers, such as Prometheus, reach the UI's port.
      HIBANA_UI_HOSTS: master
    ports:
      - 127.0.0.1:7077:7077
      - 127.0.0.1:8080:8080
    volumes:
      # The master makes a random token here when it first starts.
      - token:/var/lib/hibana/home
      - applications:/var/lib/hibana/work
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:8080/healthz').then(r => process.exit(r.ok ? 0 : 1))"]
      interval: 5s
      timeout: 5s
      retries: 6

  executor:
    <<: *daemon
    command: [executor, --master, "hibana://master:7077", --port, "7078", --cores, "2"]
    environment:
      <<: *private-network
    volumes:
      - token:/var/lib/hibana/home:ro
    depends_on:
      master:
        condition: service_healthy
    deploy:
      replicas: 2
      resources:
        limits:
          # An executor sizes itself to this.
          memory: 4g
    # Longer than the 25 s for which an executor drains.
    stop_grace_period: 30s
    healthcheck:
      test: [CMD, node, -e, "net.connect(7078, '127.0.0.1', () => process.exit())"]
      interval: 10s
      timeout: 5s
      retries: 3

  # Spark Connect, for PySpark.
  connect:
    <<: *daemon
    command: [connect, --master, "hibana://master:7077"]
    environment:
      <<: *private-network
    ports:
      - 127.0.0.1:15002:15002
    volumes:
      - token:/var/lib/hibana/home:ro
      # The working folder, which holds the catalog and its tables.
      - tables:/var/lib/hibana/work
    depends_on:
      master:
        condition: service_healthy
    healthcheck:
      test: [CMD, node, -e, "net.connect(15002, '127.0.0.1', () => process.exit())"]
      interval: 5s
      timeout: 5s
      retries: 6

volumes:
  tables:
  token:
  applications:
