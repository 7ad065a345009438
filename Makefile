TOOLS := $(CURDIR)/.tools/bin
# Ours come last, so that the machine's own redis-server, PostgreSQL and grpcurl are preferred.
export PATH := $(PATH):$(TOOLS)

AGENTS := .tools/agents/node_modules/.package-lock.json
PACKAGES := ./... ./pkg/bench/...
SQLC_CONFIGS := services/board/sqlc.yaml services/outcomerecorder/sqlc.yaml

.PHONY: help build generate lint test test-agents test-tools demo bench check proto-imports check-generated check-builds check-macos

help: ## List the targets
	@awk -F':.*## ' '/^[a-z-]+:.*## / { printf "  %-12s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/drainboard; needs only Go
	go build -o bin/drainboard ./services/drainboard

generate: proto-imports $(TOOLS)/buf $(TOOLS)/sqlc ## Format the contracts, and generate code from them and from the SQL
	$(TOOLS)/buf format --write proto
	$(TOOLS)/buf generate
	for config in $(SQLC_CONFIGS); do $(TOOLS)/sqlc generate --file $$config || exit; done

lint: proto-imports $(TOOLS)/buf $(TOOLS)/golangci-lint ## Lint the Go code and the contracts
	$(TOOLS)/golangci-lint run $(PACKAGES)
	go vet -tags agents $(PACKAGES)
	$(TOOLS)/buf lint proto
	$(TOOLS)/buf format --diff --exit-code proto
	bash .ci/breaking

test: test-tools ## Run every test with the race detector, on real PostgreSQL, Redis and git
	go test -race -vet=off -count=1 -timeout=20m $(PACKAGES)

test-agents: build test-tools $(AGENTS) ## Run the real agent programs against a scripted model; needs Node.js 20
	go test -tags agents -vet=off -count=1 -parallel=4 -timeout=10m ./services/drainboard/agents

test-tools: ## Get the programs that the tests need, if the machine lacks them
	@bash .ci/test-tools

demo: build ## Drain a small plan with a scripted agent
	services/drainboard/demo/run.sh bin/drainboard

bench: build ## Take the measurements in docs/performance.md
	go run ./pkg/bench -program bin/drainboard $(BENCH)

check: lint check-generated check-builds test test-agents demo ## Run all that CI runs

check-generated:
	bash .ci/drift

# `go install` builds without the workspace.
check-builds:
	GOWORK=off go build ./...

check-macos: ## Build for macOS, which CI has no time for
	GOWORK=off GOOS=darwin GOARCH=arm64 go build ./...

proto-imports:
	go run ./pkg/protodeps .tools/proto

# Each tool is pinned by a module of its own, outside the workspace, whose dependencies it would disturb.
$(TOOLS)/%: .ci/tools/%/go.mod .ci/tools/%/go.sum
	GOWORK=off GOBIN=$(TOOLS) go -C $(<D) install tool
	@touch $@

$(AGENTS): .ci/agents/package.json .ci/agents/package-lock.json
	mkdir -p .tools/agents
	cp $^ .tools/agents
	npm ci --prefix .tools/agents --ignore-scripts --no-audit --no-fund
