.PHONY: build plugins test conformance lint mutate reference bench demo dist

GOTEST = go test

build: plugins
	go build -ldflags '-s -w' -o bin/ ./cmd/...

# Rebuilds the embedded WASM module, only if a check's source has changed.
plugins:
	@cd plugins && go run ./internal/pack

test:
	@cd plugins && go run ./internal/pack -check
	$(GOTEST) -timeout 15m ./...

conformance:
	$(GOTEST) -tags conformance -timeout 15m ./conformance/outside/...

lint:
	go vet -tags conformance,dist ./...
	golangci-lint run
	regal lint policies

# Breaks each built-in rule in every small way, and demands that a Rego test fails.
mutate:
	go run ./conformance/mutate $(ONLY)

# Rewrites docs/reference, and adds what is new to the promises of release 1.
reference:
	UPDATE=1 go test ./cmd/uah -run Reference
	UPDATE=1 go test ./conformance -run 'Reference|Release1'

bench: build
	go run ./conformance/bench $(ONLY)

demo: build
	@PATH="$(CURDIR)/bin:$$PATH" sh conformance/demo/run.sh

dist: plugins
	rm -rf dist
	go run -tags dist ./cmd/internal/dist -version "$$(git describe --tags --always --dirty)"
