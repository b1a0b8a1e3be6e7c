# docker build --tag davit:1.0.0 .      or      buildah build --tag davit:1.0.0 .
#
# To use a tree that is already built, in place of the first stage:
#   scripts/assemble-image build DIR/image && buildah build --build-context build=DIR --tag davit:1.0.0 .

ARG BASE=debian:12-slim

FROM ${BASE} AS build
WORKDIR /src
COPY scripts/install-packages scripts/
RUN scripts/install-packages build image
COPY . .
RUN cmake --preset release -D DAVIT_TESTS=OFF && cmake --build build && scripts/assemble-image build /image

FROM scratch
COPY --from=build /image /
LABEL org.opencontainers.image.title=davit org.opencontainers.image.licenses=Apache-2.0
ENV PATH=/usr/bin
USER 65532:65532
EXPOSE 8080 9443
ENTRYPOINT ["davit"]
CMD ["run", "--config", "/etc/davit/config.yaml"]
