# docker build --tag modellint .                  an image that runs modellint
# docker build --target dist --output dist .      the packages, on any system
FROM debian:12-slim AS build
COPY . /source
RUN /source/scripts/package

FROM scratch AS dist
COPY --from=build /source/dist /

FROM debian:12-slim
# Git is for `diff --against`. The archive is used because slim images drop the notices of a .deb.
RUN apt-get update && apt-get install -y --no-install-recommends git git-lfs && rm -rf /var/lib/apt/lists/*
RUN --mount=from=dist,target=/dist tar -xf /dist/*.tar.gz --strip-components 1 -C /usr/local
WORKDIR /work
ENTRYPOINT ["modellint"]
CMD ["--help"]
