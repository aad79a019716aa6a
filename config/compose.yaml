# Untried. ELASTIC_PASSWORD=... docker compose -f config/compose.yaml up --scale worker=2
x-silkline: &silkline
  build: { context: .., dockerfile: config/Dockerfile }
  environment:
    SILKLINE_ELASTICSEARCH_URL: http://elasticsearch:9200
    SILKLINE_ELASTICSEARCH_PASSWORD: ${ELASTIC_PASSWORD:?choose a password}
  volumes: [settings:/data]
  depends_on:
    elasticsearch: { condition: service_healthy }
  restart: unless-stopped
  stop_grace_period: 30s

services:
  elasticsearch:
    image: elasticsearch:9.1.5
    environment:
      discovery.type: single-node
      xpack.security.enabled: "true"
      xpack.security.http.ssl.enabled: "false" # its port is not published
      ELASTIC_PASSWORD: ${ELASTIC_PASSWORD:?choose a password}
      ES_JAVA_OPTS: -Xms1g -Xmx1g
    volumes: [index:/usr/share/elasticsearch/data]
    healthcheck:
      test: curl -fsS -u "elastic:$$ELASTIC_PASSWORD" localhost:9200/_cluster/health?wait_for_status=yellow
      interval: 5s
      retries: 40
    restart: unless-stopped
  web:
    <<: *silkline
    command: [serve, --host, 0.0.0.0]
    ports: ["127.0.0.1:8080:8080"]
  worker:
    <<: *silkline
    command: [worker]

volumes:
  index:
  settings:
