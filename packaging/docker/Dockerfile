# From the top folder: docker build -f packaging/docker/Dockerfile -t belfry .
# After `./dev package` on Debian 12, `--build-context packages=build/packages` saves the compiling.
ARG BASE=docker.io/library/debian:12-slim

FROM $BASE AS build
WORKDIR /src
COPY . .
RUN ./dev package

FROM scratch AS packages
COPY --from=build /src/build/packages/ /

FROM $BASE
# The account has a fixed number, by which Kubernetes can tell that it is not root. Of what is
# recommended, the image has the package's own list, and not that of its dependencies.
RUN --mount=type=bind,from=packages,target=/run/packages \
    groupadd --gid 999 belfry \
    && useradd --system --uid 999 --gid belfry --home-dir /var/lib/belfry belfry \
    && apt-get update \
    && export DEBIAN_FRONTEND=noninteractive \
    && apt-get install -y --no-install-recommends curl systemd-standalone-sysusers \
        /run/packages/belfry_*.deb $(dpkg-deb --field /run/packages/belfry_*.deb Recommends | tr -d ,) \
    && apt-get clean \
    && rm -rf /var/lib/apt/lists/*
USER 999:999
WORKDIR /var/lib/belfry
VOLUME /var/lib/belfry
ENV HOME=/var/lib/belfry LANG=C.UTF-8 BELFRY_LISTEN=0.0.0.0:8080 BELFRY_DATA=/var/lib/belfry
EXPOSE 8080
ENTRYPOINT ["belfry"]
CMD ["serve"]
