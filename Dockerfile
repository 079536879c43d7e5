FROM python:3.11-slim AS build
RUN python -m venv /opt/playground
WORKDIR /source
COPY . .
RUN /opt/playground/bin/pip install --no-cache-dir -c constraints.txt '.[replicas]'

FROM python:3.11-slim
RUN useradd --uid 10001 playground && install -d -o playground /data
COPY --from=build /opt/playground /opt/playground
ENV PATH=/opt/playground/bin:$PATH PLAYGROUND_DATA_DIR=/data
USER 10001
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --start-period=60s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
ENTRYPOINT ["placement-playground"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]
