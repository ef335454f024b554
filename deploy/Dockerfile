# Build from the repository's root:  docker build -f deploy/Dockerfile -t scenebase .
FROM python:3.12-slim

RUN useradd --create-home --uid 10001 scenebase && install -d -o scenebase /data /cache
ENV SCENEBASE_STORE=/data/store XDG_DATA_HOME=/data SCENEBASE_CACHE=/cache HF_HOME=/cache/hub

COPY pyproject.toml README.md /src/
COPY scenebase /src/scenebase
RUN pip install --no-cache-dir /src

USER 10001
WORKDIR /data
# WordNet and the embedding model go into the image, so that it runs offline.
RUN python -c "import scenebase.lexicon; scenebase.lexicon.prepare()"

EXPOSE 8000
HEALTHCHECK --interval=15s --start-period=30s \
  CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health/ready')"]
ENTRYPOINT ["scenebase"]
CMD ["serve", "--host", "0.0.0.0", "--log-requests"]
