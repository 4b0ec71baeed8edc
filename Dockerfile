ARG GO_IMAGE=golang:1.26-alpine
ARG RUNTIME_IMAGE=alpine:3.22

FROM ${GO_IMAGE} AS build
WORKDIR /src
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags="-s -w" -o /out/graft ./cmd/graft

FROM ${RUNTIME_IMAGE}
# Another base image must bring git and CA certificates of its own.
RUN if command -v apk; then apk add --no-cache ca-certificates git; else git --version; fi
COPY --from=build /out/graft /usr/local/bin/graft
# No USER: a runner mounts the workspace for root. No shell either: it would drop the inputs whose
# names have hyphens.
ENTRYPOINT ["/usr/local/bin/graft"]
CMD ["action"]
