# Needs Go 1.27 and Node 26. Everything else is installed on first use.
export CGO_ENABLED := 0
# Most of a first run is compiling. Nothing here needs debug data, nor optimised code for the
# large libraries that the binary does not link.
UNLINKED := github.com/openai github.com/anthropics github.com/cloudwego github.com/gagliardetto go.mongodb.org
export GOFLAGS := $(shell go env GOFLAGS) -gcflags=all=-dwarf=false $(UNLINKED:%='-gcflags=%/...=-dwarf=false -N -l')

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
LDFLAGS := -s -w -X github.com/chaintool-go/chaintool.Version=$(VERSION)
FUZZTIME ?= 30s
NODE_DIRS := tools sdk web
NODE_MODULES := $(NODE_DIRS:%=%/node_modules/.package-lock.json)

.PHONY: build tools test lint race fuzz generate bench release clean

build:
	go build -ldflags '$(LDFLAGS)' -o bin/chaintool ./cmd/chaintool

%/node_modules/.package-lock.json: %/package-lock.json
	cd $* && npm ci --ignore-scripts --legacy-peer-deps --no-audit --no-fund

tools: $(NODE_MODULES)
	tools/install valkey-server chromium

test:
	$(MAKE) -j4 build tools
	go test -vet=off ./...
	cd sdk && npm run --silent build && npm run --silent check && npm test --silent
	cd web && npm run --silent check && npm test --silent

lint: $(NODE_MODULES)
	tools/install golangci-lint
	go vet ./...
	GOGC=300 .tools/bin/golangci-lint run
	tools/node_modules/.bin/biome ci
	cd sdk && npm run --silent typecheck && npm run --silent build
	cd web && npm run --silent typecheck

# The race detector needs cgo.
race: tools
	CGO_ENABLED=1 go test -vet=off -race ./...

fuzz: tools
	@git grep -E '^func Fuzz' -- '*_test.go' | sed -E 's|/[^/]*:func (Fuzz[A-Za-z0-9_]*).*| \1|' | while read -r dir name; do \
		echo "$$dir $$name"; go test ./$$dir -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 10x || exit 1; \
	done

generate: tools
	go generate ./...
	$(MAKE) build
	cd sdk && npm run generate && npm run build
	cd web && npm run build

bench-%: tools build
	go run ./bench/$*

bench: bench-faces

# Archives for every system, in dist/. With RELEASE_FLAGS empty, a tagged commit is also published.
RELEASE_FLAGS ?= --snapshot
release:
	tools/install goreleaser
	.tools/bin/goreleaser release --clean $(RELEASE_FLAGS)

clean:
	rm -rf bin dist .cache sdk/dist
