# The six services apart, their back ends, and a load balancer. It runs under dev.yaml, test.yaml or prod.yaml: see
# docs/running/deploying.md. No password has a default here.

x-container: &container
  restart: unless-stopped
  logging: {driver: json-file, options: {max-size: 20m, max-file: "5"}}

x-healthy: &healthy {condition: service_healthy}
x-probe: &probe {interval: 5s, timeout: 5s, retries: 3, start_period: 3m}

x-hongyan: &hongyan
  <<: *container
  image: ${IMAGE:-hongyan}:${RELEASE:?the tag of the image}
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  stop_grace_period: 150s # The drain, then up to 120 seconds for a call to a provider, and 15 for requests.
  deploy: {resources: {limits: {cpus: "1", memory: 512M}}}
  depends_on:
    mysql: *healthy
    redis: *healthy
    rabbitmq: *healthy
    opensearch: *healthy
    minio: *healthy
    nacos: {<<: *healthy, required: false}

x-settings: &settings
  HONGYAN_PUBLIC_URL: ${PUBLIC_URL:?the address at which users reach the platform}
  HONGYAN_SECRET_KEY: ${SECRET_KEY:?}
  HONGYAN_TRUSTED_PROXIES: ${NETWORK:?}.2/32
  HONGYAN_INTERNAL_LISTEN: 0.0.0.0:8687
  HONGYAN_METRICS_LISTEN: 0.0.0.0:9464
  HONGYAN_DRAIN: 3s # The balancer asks /readyz every second.
  HONGYAN_REGISTRY: mysql://hongyan_registry:${REGISTRY_DB_PASSWORD:?}@mysql:3306/hongyan_registry
  HONGYAN_REDIS: redis://:${REDIS_PASSWORD:?}@redis:6379
  HONGYAN_AMQP: amqp://${RABBITMQ_USER:-hongyan}:${RABBITMQ_PASSWORD:?}@rabbitmq:5672
  HONGYAN_SEARCH: http://opensearch:9200
  HONGYAN_S3: http://hongyan:${MINIO_PASSWORD:?}@minio:9000/hongyan
  HONGYAN_NACOS: ${NACOS_URL:-}
  HONGYAN_OTLP: ${OTLP_URL:-}
  OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: ${OTLP_TRACES_URL:-}

x-databases:
  - &customer {HONGYAN_DATABASE_CUSTOMER: "mysql://hongyan_customer:${CUSTOMER_DB_PASSWORD:?}@mysql:3306/hongyan_customer"}
  - &campaign {HONGYAN_DATABASE_CAMPAIGN: "mysql://hongyan_campaign:${CAMPAIGN_DB_PASSWORD:?}@mysql:3306/hongyan_campaign"}
  - &delivery {HONGYAN_DATABASE_DELIVERY: "mysql://hongyan_delivery:${DELIVERY_DB_PASSWORD:?}@mysql:3306/hongyan_delivery"}
  - &schedule {HONGYAN_DATABASE_SCHEDULE: "mysql://hongyan_schedule:${SCHEDULE_DB_PASSWORD:?}@mysql:3306/hongyan_schedule"}
  - &receivable {HONGYAN_DATABASE_RECEIVABLE: "mysql://hongyan_receivable:${RECEIVABLE_DB_PASSWORD:?}@mysql:3306/hongyan_receivable"}
  - &ops {HONGYAN_DATABASE_OPS: "mysql://hongyan_ops:${OPS_DB_PASSWORD:?}@mysql:3306/hongyan_ops"}

# The role is a variable, so that a command that is run in the container has it too.
services:
  customer:
    <<: *hongyan
    environment: {<<: [*settings, *customer], HONGYAN_ROLES: customer}
    deploy: {resources: {limits: {cpus: "2", memory: 1G}}}
  campaign:
    <<: *hongyan
    environment: {<<: [*settings, *campaign], HONGYAN_ROLES: campaign}
  delivery:
    <<: *hongyan
    environment: {<<: [*settings, *delivery], HONGYAN_ROLES: delivery}
    deploy: {resources: {limits: {cpus: "2", memory: 1G}}}
  schedule:
    <<: *hongyan
    environment: {<<: [*settings, *schedule], HONGYAN_ROLES: schedule}
  receivable:
    <<: *hongyan
    environment: {<<: [*settings, *receivable], HONGYAN_ROLES: receivable}
  ops:
    <<: *hongyan
    environment: {<<: [*settings, *ops], HONGYAN_ROLES: ops}

  # For commands, which need every schema. It runs only while one does:  docker compose run --rm admin doctor
  admin:
    <<: *hongyan
    profiles: [admin]
    command: [doctor]
    environment: {<<: [*settings, *customer, *campaign, *delivery, *schedule, *receivable, *ops]}
    volumes: ["${BACKUPS:-./backups}:/backups"]
    depends_on: {} # The doctor is most needed when a back end is not healthy.
    restart: "no"
    healthcheck: {disable: true}

  balancer:
    <<: *container
    image: caddy:2.11.2-alpine
    environment:
      SITE: :8686
      NODES: customer:8686 campaign:8686 delivery:8686 schedule:8686 receivable:8686 ops:8686
    networks: {default: {ipv4_address: "${NETWORK:?}.2"}}
    volumes: [./Caddyfile:/etc/caddy/Caddyfile:ro, certificates:/data]
    depends_on: {customer: *healthy, campaign: *healthy, delivery: *healthy, schedule: *healthy, receivable: *healthy, ops: *healthy}
    healthcheck: {<<: *probe, test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8688"]}
    deploy: {resources: {limits: {cpus: "1", memory: 256M}}}

  mysql:
    <<: *container
    image: mysql:8.4.2
    command: [--max-connections=1000, --innodb-buffer-pool-size=1G, --innodb-flush-log-at-trx-commit=1, --skip-log-bin]
    environment:
      MYSQL_ROOT_HOST: localhost
      MYSQL_ROOT_PASSWORD: ${MYSQL_ROOT_PASSWORD:?}
      CUSTOMER_DB_PASSWORD: ${CUSTOMER_DB_PASSWORD:?}
      CAMPAIGN_DB_PASSWORD: ${CAMPAIGN_DB_PASSWORD:?}
      DELIVERY_DB_PASSWORD: ${DELIVERY_DB_PASSWORD:?}
      SCHEDULE_DB_PASSWORD: ${SCHEDULE_DB_PASSWORD:?}
      RECEIVABLE_DB_PASSWORD: ${RECEIVABLE_DB_PASSWORD:?}
      OPS_DB_PASSWORD: ${OPS_DB_PASSWORD:?}
      REGISTRY_DB_PASSWORD: ${REGISTRY_DB_PASSWORD:?}
    volumes: [mysql:/var/lib/mysql, ./schemas.sh:/docker-entrypoint-initdb.d/schemas.sh:ro]
    healthcheck: # As the user that is made last, and over TCP, on which the server that initialises does not listen.
      <<: *probe
      test: [CMD-SHELL, MYSQL_PWD=$$REGISTRY_DB_PASSWORD mysql --protocol=tcp --user=hongyan_registry --execute='USE hongyan_registry']
    stop_grace_period: 2m
    deploy: {resources: {limits: {cpus: "2", memory: 2G}}}

  redis: # It holds nothing that must outlast a restart.
    <<: *container
    image: redis:8.8.0-alpine
    command: [redis-server, --requirepass, "${REDIS_PASSWORD:?}", --save, "", --maxmemory, 256mb, --maxmemory-policy, allkeys-lru]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?}
    healthcheck: {<<: *probe, test: [CMD-SHELL, redis-cli ping | grep -q PONG]}
    deploy: {resources: {limits: {cpus: "1", memory: 512M}}}

  rabbitmq:
    <<: *container
    image: rabbitmq:4.2.5-alpine
    hostname: rabbitmq # Its data is kept under this name.
    environment:
      RABBITMQ_DEFAULT_USER: ${RABBITMQ_USER:-hongyan}
      RABBITMQ_DEFAULT_PASS: ${RABBITMQ_PASSWORD:?}
    volumes: [rabbitmq:/var/lib/rabbitmq]
    healthcheck: {<<: *probe, test: [CMD, nc, -z, 127.0.0.1, "5672"]}
    deploy: {resources: {limits: {cpus: "1", memory: 1G}}}

  opensearch: # It asks for no password, so nothing but this network may reach it.
    <<: *container
    image: opensearchproject/opensearch:3.5.0
    environment:
      discovery.type: single-node
      DISABLE_SECURITY_PLUGIN: "true"
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      OPENSEARCH_JAVA_OPTS: -Xms1g -Xmx1g
    volumes: [opensearch:/usr/share/opensearch/data]
    healthcheck: {<<: *probe, test: [CMD, curl, -fs, "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow&timeout=3s"]}
    deploy: {resources: {limits: {cpus: "2", memory: 2G}}}

  minio: # A community build, since MinIO has withdrawn its own images.
    <<: *container
    image: pgsty/minio:RELEASE.2026-08-04T00-00-00Z
    command: [server, /data]
    environment:
      MINIO_ROOT_USER: hongyan
      MINIO_ROOT_PASSWORD: ${MINIO_PASSWORD:?}
      MINIO_BROWSER: "off"
      MINIO_UPDATE: "off"
    volumes: [minio:/data]
    healthcheck: {<<: *probe, test: [CMD, mc, ready, local]}
    deploy: {resources: {limits: {cpus: "1", memory: 1G}}}

  nacos:
    <<: *container
    profiles: [nacos]
    image: nacos/nacos-server:v2.5.1
    environment: {MODE: standalone, JVM_XMS: 512m, JVM_XMX: 512m, JVM_XMN: 256m}
    volumes: [nacos:/home/nacos/data]
    healthcheck: {<<: *probe, test: [CMD, curl, -fs, "http://127.0.0.1:8848/nacos/v1/console/health/readiness"]}
    deploy: {resources: {limits: {cpus: "1", memory: 1536M}}}

networks:
  default: # The balancer's address is fixed, below the range of the others, so that it alone is a trusted proxy.
    ipam:
      config: [{subnet: "${NETWORK:?}.0/24", gateway: "${NETWORK:?}.1", ip_range: "${NETWORK:?}.128/25"}]

volumes:
  mysql:
  rabbitmq:
  opensearch:
  minio:
  nacos:
  certificates:
