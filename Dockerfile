# For `portalsim serve` and `portalsim run`. docs/http.md has the commands.
FROM python:3.12-slim-bookworm

# tini collects the processes that Chromium leaves behind.
RUN apt-get update \
    && apt-get install -y --no-install-recommends chromium-headless-shell fonts-dejavu-core tini \
    && rm -rf /var/lib/apt/lists/*

ARG EXTRAS=""
RUN --mount=type=bind,target=/source,rw pip install --no-cache-dir "/source${EXTRAS:+[$EXTRAS]}"

ENV PORTALSIM_CACHE=/var/cache/portalsim PYTHONUNBUFFERED=1
RUN useradd --create-home --uid 1000 portalsim && install -d -o portalsim /data "$PORTALSIM_CACHE"
USER portalsim
WORKDIR /data

# The build fails here if the browser does not start.
RUN python -c "from portalsim.fixtures.background import background; background()" \
    && chmod -R a+rX "$PORTALSIM_CACHE" \
    && python -m portalsim.agent_driver.browser

# The episode API and the pages for people, then the portals.
EXPOSE 8400 8401
ENTRYPOINT ["tini", "--", "portalsim"]
CMD ["serve", "--host", "0.0.0.0", "--portal-port", "8401"]
