FROM python:3.11-slim-bookworm AS build
WORKDIR /source
# bot/server/setup/app.yml is a link to the app.yml at the top.
COPY pyproject.toml requirements.txt README.md LICENSE app.yml ./
COPY bot bot
# As constraints, the pins hold and the tools of development stay out.
RUN python -m venv /opt/tddbot \
    && /opt/tddbot/bin/pip install --no-cache-dir --constraint requirements.txt .

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /data tddbot \
    && install --directory --owner tddbot --group tddbot --mode 700 /data
COPY --from=build /opt/tddbot /opt/tddbot
ENV PATH=/opt/tddbot/bin:$PATH PYTHONUNBUFFERED=1 TDDBOT_DATA_DIR=/data
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 3000
# http.client, since it goes through no proxy.
HEALTHCHECK --start-period=60s --timeout=10s CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 3000); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
CMD ["tddbot", "serve", "--host", "0.0.0.0", "--port", "3000"]
