# From the root of the project: docker build -f docker/Dockerfile -t orrery .
FROM debian:12-slim AS build
RUN apt-get update && apt-get install -y --no-install-recommends make ca-certificates
WORKDIR /src
COPY . .
RUN make setup all && sh docker/make-root.sh build/orrery /image

FROM scratch
COPY --from=build /image/root /
COPY --from=build --chown=65532:65532 /image/data /data
USER 65532:65532
# Beyond loopback, the daemon starts only with ORRERY_TOKEN_KEY or ORRERY_REMOTE.
ENV ORRERY_LISTEN=0.0.0.0:7700 ORRERY_LOG_FORMAT=json
EXPOSE 7700
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s CMD ["/usr/bin/orrery", "probe"]
ENTRYPOINT ["/usr/bin/orrery"]
CMD ["serve"]
