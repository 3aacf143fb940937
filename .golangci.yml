version: "2"

run:
  build-tags: [failpoints, peers, cluster, deploy, chaos, record, oasdiff]

linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - gocritic
    - gosec
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - sqlclosecheck
    - testifylint
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling
      - common-false-positives
    rules:
      # Tests make their own files, secrets and random numbers.
      - path: _test\.go
        linters: [gosec]
      # These hand their rows to db.Each, which checks and closes them.
      - path: internal/infra/db/(db|sqlite|mysql_tx)\.go
        linters: [rowserrcheck]

formatters:
  enable:
    - gofumpt
    - goimports
  settings:
    goimports:
      local-prefixes: [github.com/hongyan-sms/hongyan]
