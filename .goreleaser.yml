version: 2
project_name: chaintool

before:
  hooks:
    - tools/notices .cache/THIRD_PARTY_LICENSES.txt

builds:
  - main: ./cmd/chaintool
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/chaintool-go/chaintool.Version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - README.md
      - CHANGELOG.md
      - SECURITY.md
      - CONTRIBUTING.md
      - LICENSE
      - docs/*
      - src: .cache/THIRD_PARTY_LICENSES.txt
        strip_parent: true

changelog:
  disable: true
