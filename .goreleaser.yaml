# `make dist` builds these archives without publishing them.
version: 2
project_name: steadyplan

builds:
  - main: ./cmd/steadyplan
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    # A bundle's checksum covers this binary, so one commit must give one binary.
    flags: [-trimpath]
    mod_timestamp: "{{ .CommitTimestamp }}"
    ldflags:
      - -s -w -X github.com/steadyplan/steadyplan/internal/cli.version={{ .Version }}

archives:
  - name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE*, README*, CHANGELOG.md, docs/*.md, examples/**/*, examples/README.md]

checksum:
  name_template: checksums.txt

snapshot:
  version_template: '{{ envOrDefault "VERSION" .Version }}'
