FROM python:3.11-slim-bookworm AS build
WORKDIR /src
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY bot bot
COPY rules rules
COPY migrations migrations
RUN python -m venv /opt/modgate \
    && /opt/modgate/bin/pip install --no-cache-dir -c constraints.txt .

FROM python:3.11-slim-bookworm
COPY --from=build /opt/modgate /opt/modgate
RUN install -d -o 10001 -g 10001 -m 700 /var/lib/modgate
# The volume holds the store, at data/modgate.db, and the embedding model.
ENV PATH=/opt/modgate/bin:$PATH \
    HOME=/var/lib/modgate \
    HF_HOME=/var/lib/modgate/models \
    MODGATE_CONSOLE__HOST=0.0.0.0 \
    MODGATE_SERVICE__METRICS_HOST=0.0.0.0
USER 10001:10001
WORKDIR /var/lib/modgate
VOLUME /var/lib/modgate
EXPOSE 8765
HEALTHCHECK --interval=30s --timeout=20s --start-period=60s CMD ["modgate", "health"]
ENTRYPOINT ["modgate"]
CMD ["run"]
