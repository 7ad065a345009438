version: v2
clean: true
inputs:
  - directory: proto
managed:
  enabled: true
  disable:
    - path: google
    - path: buf
  override:
    - file_option: go_package_prefix
      value: github.com/drainboard/drainboard/pkg/gen
plugins:
  - local: [go, tool, protoc-gen-go]
    out: pkg/gen
    opt: paths=source_relative
  - local: [go, tool, protoc-gen-go-grpc]
    out: pkg/gen
    opt: [paths=source_relative, require_unimplemented_servers=false]
  - local: [go, tool, protoc-gen-grpc-gateway]
    out: pkg/gen
    opt: paths=source_relative
