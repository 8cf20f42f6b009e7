FROM golang:1.27 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN make build VERSION=$VERSION && tools/notices /out/THIRD_PARTY_LICENSES.txt && mkdir /out/data

FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /src/bin/chaintool /src/LICENSE /out/THIRD_PARTY_LICENSES.txt /
COPY --from=build --chown=nonroot:nonroot /out/data /data
ENV CHAINTOOL_HOME=/data
EXPOSE 8747
ENTRYPOINT ["/chaintool"]
# Off loopback the server starts only with CHAINTOOL_API_KEYS set, or with --public added.
CMD ["serve", "--listen", "0.0.0.0:8747"]
