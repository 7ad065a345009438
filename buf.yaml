version: v2
modules:
  - path: proto
  # Imports, printed from the linked Go packages by `make generate`.
  - path: .tools/proto
    lint:
      ignore: [.tools/proto]
    breaking:
      ignore: [.tools/proto]
lint:
  use: [STANDARD, COMMENTS]
  # Resource-oriented methods return the resource itself.
  except: [RPC_REQUEST_STANDARD_NAME, RPC_RESPONSE_STANDARD_NAME, RPC_REQUEST_RESPONSE_UNIQUE]
breaking:
  use: [FILE]
