VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
LDFLAGS := -X github.com/hongyan-sms/hongyan/internal/app.release=$(VERSION)
TESTFLAGS ?=

.PHONY: build install demo test test-mysql lint bench

build:
	CGO_ENABLED=0 go build -trimpath -ldflags '$(LDFLAGS)' -o bin/hongyan ./cmd/hongyan

install:
	CGO_ENABLED=0 go install -trimpath -ldflags '$(LDFLAGS)' ./cmd/hongyan

demo: build
	bin/hongyan demo

test:
	go test $(TESTFLAGS) ./...

test-mysql:
	scripts/with-mysql go test -count=1 $(TESTFLAGS) ./...

lint:
	go vet ./...
	"$$(scripts/tool golangci-lint)/golangci-lint" run ./...

bench: build
	go run ./bench -binary bin/hongyan $(if $(ROWS),-rows $(ROWS)) $(if $(ONLY),-only $(ONLY))
