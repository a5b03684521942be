FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
# This compiles the console too, with a Node.js that stays behind in this stage.
RUN python -m venv /opt/rumbo \
 && /opt/rumbo/bin/pip install --no-cache-dir --constraint requirements.txt .

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home --home-dir /data rumbo
COPY --from=build /opt/rumbo /opt/rumbo
ENV PATH=/opt/rumbo/bin:$PATH RUMBO_DATA_DIR=/data/rumbo
USER rumbo
WORKDIR /data
# Holds the embedded database and its programs, unless RUMBO_DATABASE_URL is set.
VOLUME /data
EXPOSE 8400
ENTRYPOINT ["rumbo"]
CMD ["serve", "--host", "0.0.0.0"]
