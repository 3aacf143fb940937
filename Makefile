VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
LDFLAGS := -X github.com/hongyan-sms/hongyan/internal/app.release=$(VERSION)
TESTFLAGS ?=
TESTED ?=

# Every target compiles alike, so each finds the others' work in Go's cache. Only the race detector needs cgo.
export GOFLAGS += -trimpath
export CGO_ENABLED := $(if $(filter -race,$(TESTFLAGS)),1,0)

.PHONY: build console install dist test-dist demo test test-mysql test-race test-stress test-all cluster test-cluster test-deploy test-console test-peers fuzz chaos soak openapi test-api lint bench

CONSOLE := web/dist/site/index.html.gz
SDKS := internal/provider/testdata/sdks
SMSGATE := internal/provider/cmpp/testdata/smsgate
PACKAGES := web/node_modules/.package-lock.json

build: console
	go build -ldflags '$(LDFLAGS)' -o bin/hongyan ./cmd/hongyan

install: console
	go install -ldflags '$(LDFLAGS)' ./cmd/hongyan

TARGETS ?= $(foreach os,linux darwin windows,$(os)/amd64 $(os)/arm64)

dist: console
	scripts/dist '$(VERSION)' '$(LDFLAGS)' $(TARGETS)

test-dist: TARGETS = $(shell go env GOHOSTOS)/$(shell go env GOHOSTARCH)
test-dist: dist
	scripts/try-archive '$(VERSION)'

ifeq ($(shell command -v npm),)
console:
	@echo "Node.js is missing, so the console is not built. All else works."
else
console: $(CONSOLE)
endif

$(PACKAGES): web/package-lock.json
	cd web && npm ci --loglevel=error

$(CONSOLE): $(PACKAGES) $(shell find web/src) $(wildcard web/*.html web/*.ts)
	cd web && npm run --silent build -- --logLevel warn

demo: build
	bin/hongyan demo

# Tests wait more than they compute, so more of them run at once than a small machine has cores.
PARALLEL ?= 4
GO_TEST = go test -p $(PARALLEL) -parallel $(PARALLEL)

test:
	$(GO_TEST) $(TESTFLAGS) $(or $(TESTED),./...)

test-mysql:
	scripts/with-servers HONGYAN_TEST mysql $(GO_TEST) -count=1 -timeout 30m $(TESTFLAGS) $(or $(TESTED),$$(scripts/packages sql))

# SQLite's engine is C turned into Go, and the detector's checks would make it ten times slower. Its driver keeps them.
UNCHECKED = -race=false -d=checkptr=0
RACE = -race -gcflags='modernc.org/sqlite/lib=$(UNCHECKED)' -gcflags='modernc.org/libc/...=$(UNCHECKED)'

# The ledger's property test takes minutes under the detector. The other tests of its package have the same goroutines.
test-race: export CGO_ENABLED := 1
test-race:
	scripts/with-servers HONGYAN_TEST mysql $(GO_TEST) -count=1 -timeout 30m $(RACE) -skip TestNoHistory $(TESTFLAGS) $(or $(TESTED),$$(scripts/packages concurrent))

test-stress:
	scripts/with-busy-loop $(GO_TEST) -count=$(or $(RUNS),20) -timeout 3h $(TESTFLAGS) $(or $(TESTED),$$(scripts/packages concurrent) ./e2e)

# One after another, even under -j, since they share ports and the processor.
test-all: build
	$(MAKE) lint
	$(MAKE) test-api
	$(MAKE) test TESTFLAGS=-count=1
	HONGYAN_TEST_APART=1 $(MAKE) test TESTFLAGS=-count=1 TESTED="$$(scripts/packages apart | xargs)"
	$(MAKE) test-race TESTED=./internal/...
	$(MAKE) test-cluster
	$(MAKE) chaos
	$(MAKE) test-peers
	$(MAKE) fuzz
	$(MAKE) test-console
	$(MAKE) test-deploy
	$(MAKE) test-dist
	$(MAKE) bench ROWS=5000

SERVERS := mysql,redis,rabbitmq,opensearch,minio

cluster: build
	scripts/with-servers HONGYAN $(SERVERS) scripts/three-nodes bin/hongyan

test-cluster:
	scripts/with-servers HONGYAN_TEST $(SERVERS) go test -count=1 -timeout 30m -tags cluster $(TESTFLAGS) $(or $(TESTED),$$(scripts/packages cluster))

test-deploy:
	compose=$$(scripts/tool docker-compose) && promtool=$$(scripts/tool promtool) && \
	  PATH="$$compose:$$promtool:$$PATH" go test -count=1 -tags deploy $(TESTFLAGS) ./deploy/...

test-console: build
	cd web && npm test -- $(SPECS)

$(SDKS)/node_modules/.package-lock.json: $(SDKS)/package-lock.json
	cd $(SDKS) && npm ci --loglevel=error

$(SMSGATE)/lib: $(SMSGATE)/pom.xml
	rm -rf $@ && mvn --quiet --batch-mode --file $< dependency:copy-dependencies -DoutputDirectory=lib

test-peers: $(SDKS)/node_modules/.package-lock.json $(SMSGATE)/lib
	mailpit=$$(scripts/tool mailpit) && PATH="$$mailpit:$$PATH" go test -count=1 -tags peers -run Peer ./internal/provider/...
	go test -count=1 -tags peers -run Peer ./internal/lib/sheet ./internal/infra/egress

fuzz:
	scripts/fuzz internal $(or $(INPUTS),5000)

CHAOS = go test -count=1 -timeout 60m -tags chaos -v ./e2e -seed $(or $(SEED),1)

# With KILLS it leaves out the second run, which shows that the audit can fail.
chaos:
	scripts/small-disk $(CHAOS) $(if $(KILLS),-run TestChaos -kills $(KILLS),-run 'TestChaos|TestTheAudit')

soak:
	$(CHAOS) -run TestSoak

DESCRIBE = go run -ldflags '-X github.com/hongyan-sms/hongyan/internal/app.release=v1' ./cmd/hongyan openapi

openapi:
	$(DESCRIBE) >docs/openapi.json.new && mv docs/openapi.json.new docs/openapi.json || { rm -f docs/openapi.json.new; exit 1; }
	go run ./scripts/apicheck

test-api:
	$(DESCRIBE) | cmp - docs/openapi.json || { echo "Run make openapi, and commit docs/openapi.json" >&2; exit 1; }
	go run ./scripts/apicheck
	go test -count=1 -tags oasdiff ./scripts/apicheck

lint: $(PACKAGES)
	cd web && npm run --silent lint
	"$$(scripts/tool golangci-lint)/golangci-lint" run ./...

bench: build
	go run ./bench -binary bin/hongyan $(if $(ROWS),-rows $(ROWS)) $(if $(ONLY),-only $(ONLY)) $(if $(ON),-on $(ON))
