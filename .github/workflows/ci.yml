name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "20 18 * * *" # 02:20 in China.
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.event_name }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    env:
      ALL: ${{ github.event_name == 'schedule' || github.event_name == 'workflow_dispatch' }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
          cache-dependency-path: |
            web/package-lock.json
            internal/provider/testdata/sdks/package-lock.json
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - uses: actions/cache@v4
        with:
          path: /var/tmp/hongyan-tools
          key: tools-${{ runner.os }}-${{ runner.arch }}-${{ hashFiles('scripts/tool') }}
      - run: sudo apt-get update -qq
      - if: env.ALL == 'false'
        run: .ci/run
        timeout-minutes: 45
      - if: env.ALL == 'true'
        run: .ci/install --all && make test-all
