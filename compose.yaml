# Postgres, two agents servers and two sites behind a TLS proxy. See docs/hosting.md.
name: seed-agents

x-environment: &environment
  SEED_AGENTS_DATABASE_URL: postgresql://seed@database/seed
  PGPASSWORD: &password ${POSTGRES_PASSWORD:?choose one, such as the output of openssl rand -hex 24}
  SEED_AGENTS_LOG_FORMAT: json
  FORWARDED_ALLOW_IPS: &proxy-address 172.29.50.2

x-process: &process
  build: .
  restart: unless-stopped
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  stop_grace_period: 30s
  networks: [front, data]
  depends_on:
    database: {condition: service_healthy}

x-server: &server
  <<: *process
  command: [server]
  volumes: [data:/data]
  environment:
    <<: *environment
    SEED_AGENTS_PUBLIC_URL: &server-url https://${DOMAIN:?name the host that the certificate is for}:3050
    SEED_AGENTS_ADMIT: ${ADMIT:-}
    SEED_AGENTS_ALLOWED_HOSTS: ${ALLOWED_HOSTS:-}

# A site keeps nothing in files, so it does not get the servers' secrets key.
x-site: &site
  <<: *process
  command: [web, --no-browser]
  tmpfs: [/tmp, "/data:uid=10001,mode=0700"]
  environment:
    <<: *environment
    SEED_AGENTS_PUBLIC_URL: https://${DOMAIN}
    SEED_AGENT_SERVER_URL: *server-url
    SEED_AGENTS_EMBED_ORIGINS: ${EMBED_ORIGINS:-}

services:
  server-1: *server
  server-2: *server
  site-1: *site
  site-2: *site

  database:
    image: postgres:17
    restart: unless-stopped
    networks: [data]
    volumes: [database:/var/lib/postgresql/data]
    environment:
      POSTGRES_USER: seed
      POSTGRES_PASSWORD: *password
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=seed]
      interval: 3s
      retries: 20

  proxy:
    image: haproxy:3.0
    restart: unless-stopped
    read_only: true
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    ports: ["80:8080", "443:8443", "3050:3050"]
    networks:
      front:
        ipv4_address: *proxy-address
        # The sites reach the servers at their public address.
        aliases: ["${DOMAIN}"]
    volumes: [./deploy/haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro]
    secrets: [certificate]
    environment:
      CERTIFICATE: /run/secrets/certificate
      PLAIN_BIND: ":8080"
      SITE_BIND: ":8443"
      SERVER_BIND: ":3050"
      SITE_1: site-1:8000
      SITE_2: site-2:8000
      SERVER_1: server-1:8000
      SERVER_2: server-2:8000

secrets:
  certificate:
    file: ${CERTIFICATE:?name a PEM file with the certificate chain and its key}

networks:
  front:
    ipam:
      config: [{subnet: 172.29.50.0/24, ip_range: 172.29.50.128/25}]
  data:
    internal: true

volumes:
  data:
  database:
