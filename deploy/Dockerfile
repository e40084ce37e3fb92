# From the repository's root: docker build -f deploy/Dockerfile -t pulshealth .
# .ci/check_image.py builds and serves it, with buildah and a stand-in for the base.
FROM python:3.11-slim AS build
COPY . /source
RUN pip wheel --no-deps --wheel-dir /wheels /source

FROM python:3.11-slim
COPY requirements.txt /tmp/
COPY --from=build /wheels /tmp/
RUN apt-get update && apt-get install -y --no-install-recommends rclone && rm -rf /var/lib/apt/lists/*
RUN pip install --no-cache-dir --requirement /tmp/requirements.txt /tmp/*.whl \
    && useradd --uid 1000 --home-dir /data pulshealth \
    && install -d -o pulshealth -m 700 /data /backups
USER pulshealth
WORKDIR /data
ENV PULS_DATA_DIR=/data PULS_BACKUP_DIR=/backups PULS_BIND=0.0.0.0:8080
VOLUME /data /backups
EXPOSE 8080
ENTRYPOINT ["pulshealth"]
CMD ["serve"]
