# One image for `server` and `web`. See docs/hosting.md.
FROM python:3.11-slim-bookworm AS build
RUN apt-get update && apt-get install -y --no-install-recommends make npm
WORKDIR /source
COPY . .
RUN make wheel \
    && python -m venv /opt/seed-agents \
    && .venv/bin/uv pip install --compile-bytecode --link-mode copy --python /opt/seed-agents \
        --constraint constraints.txt dist/*.whl

FROM python:3.11-slim-bookworm
RUN apt-get update && apt-get install -y --no-install-recommends bubblewrap curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /data seed \
    && install -d -o seed -m 700 /data
COPY --from=build /opt/seed-agents /opt/seed-agents
USER 10001
ENV PATH=/opt/seed-agents/bin:$PATH \
    SEED_AGENTS_HOST=0.0.0.0 \
    SEED_AGENTS_PORT=8000 \
    SEED_AGENTS_HTTP_PORT=8000 \
    SEED_AGENTS_DATA_DIR=/data
EXPOSE 8000
HEALTHCHECK --start-period=60s \
    CMD curl --fail --silent --max-time 5 "http://127.0.0.1:8000/api/ready"
ENTRYPOINT ["seed-agents"]
CMD ["server"]
