version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - lll
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  exclusions:
    presets: [std-error-handling]
    rules:
      # These tests quote the engines' messages and logs, which read best unbroken.
      - {path: 'internal/diagnose/enginelog/.*_test\.go', linters: [lll], source: '["`]'}
  settings:
    misspell:
      ignore-rules: [noteable] # GitLab's own spelling
    lll:
      line-length: 120
      tab-width: 4
    # The layers of docs/architecture.md. Each lists itself and the layers below, and may import nothing else of ours.
    depguard:
      rules:
        run-bundle-probe:
          list-mode: lax
          files: ["**/internal/run/**", "**/internal/bundle/**", "**/internal/probe/**", "!$test"]
          allow:
            - github.com/steadyplan/steadyplan/internal/run
            - github.com/steadyplan/steadyplan/internal/bundle
            - github.com/steadyplan/steadyplan/internal/probe
            - github.com/steadyplan/steadyplan/internal/diagnose
            - github.com/steadyplan/steadyplan/internal/guard
            - github.com/steadyplan/steadyplan/internal/settings
            - github.com/steadyplan/steadyplan/internal/report
            - github.com/steadyplan/steadyplan/internal/plugin
            - github.com/steadyplan/steadyplan/internal/tf
            - github.com/steadyplan/steadyplan/internal/textfile
          deny:
            - {pkg: github.com/steadyplan/steadyplan/internal, desc: imports point down}
        diagnose:
          list-mode: lax
          files: ["**/internal/diagnose/**", "!$test"]
          allow:
            - github.com/steadyplan/steadyplan/internal/diagnose
            - github.com/steadyplan/steadyplan/internal/guard
            - github.com/steadyplan/steadyplan/internal/settings
            - github.com/steadyplan/steadyplan/internal/report
            - github.com/steadyplan/steadyplan/internal/plugin
            - github.com/steadyplan/steadyplan/internal/tf
            - github.com/steadyplan/steadyplan/internal/textfile
          deny:
            - {pkg: github.com/steadyplan/steadyplan/internal, desc: imports point down}
        guard:
          list-mode: lax
          files: ["**/internal/guard/**", "!$test"]
          allow:
            - github.com/steadyplan/steadyplan/internal/guard
            - github.com/steadyplan/steadyplan/internal/settings
            - github.com/steadyplan/steadyplan/internal/report
            - github.com/steadyplan/steadyplan/internal/plugin
            - github.com/steadyplan/steadyplan/internal/tf
            - github.com/steadyplan/steadyplan/internal/textfile
          deny:
            - {pkg: github.com/steadyplan/steadyplan/internal, desc: imports point down}
        settings:
          list-mode: lax
          files: ["**/internal/settings/**", "!$test"]
          allow:
            - github.com/steadyplan/steadyplan/internal/settings
            - github.com/steadyplan/steadyplan/internal/report
            - github.com/steadyplan/steadyplan/internal/plugin
            - github.com/steadyplan/steadyplan/internal/tf
            - github.com/steadyplan/steadyplan/internal/textfile
          deny:
            - {pkg: github.com/steadyplan/steadyplan/internal, desc: imports point down}
        report:
          list-mode: lax
          files: ["**/internal/report/**", "!$test"]
          allow:
            - github.com/steadyplan/steadyplan/internal/report
            - github.com/steadyplan/steadyplan/internal/plugin
            - github.com/steadyplan/steadyplan/internal/tf
            - github.com/steadyplan/steadyplan/internal/textfile
          deny:
            - {pkg: github.com/steadyplan/steadyplan/internal, desc: imports point down}
        plugin:
          list-mode: lax
          files: ["**/internal/plugin/**", "!$test"]
          allow:
            - github.com/steadyplan/steadyplan/internal/plugin
            - github.com/steadyplan/steadyplan/internal/tf
            - github.com/steadyplan/steadyplan/internal/textfile
          deny:
            - {pkg: github.com/steadyplan/steadyplan/internal, desc: imports point down}
        tf:
          list-mode: lax
          files: ["**/internal/tf/**", "!$test"]
          allow:
            - github.com/steadyplan/steadyplan/internal/tf
            - github.com/steadyplan/steadyplan/internal/textfile
          deny:
            - {pkg: github.com/steadyplan/steadyplan/internal, desc: imports point down}
        textfile:
          list-mode: lax
          files: ["**/internal/textfile/**", "!$test"]
          allow:
            - github.com/steadyplan/steadyplan/internal/textfile
          deny:
            - {pkg: github.com/steadyplan/steadyplan/internal, desc: imports point down}
        product:
          list-mode: lax
          files: ["**/internal/**", "**/cmd/steadyplan/**", "!$test"]
          deny:
            - {pkg: github.com/steadyplan/steadyplan/test, desc: test support is for tests}
        repairs:
          list-mode: lax
          files: ["**/internal/guard/*/**", "!$test"]
          deny:
            - {pkg: github.com/steadyplan/steadyplan/internal/guard/restore, desc: each repair stands alone}
            - {pkg: github.com/steadyplan/steadyplan/internal/guard/whatif, desc: each repair stands alone}
            - {pkg: github.com/steadyplan/steadyplan/internal/guard/drift, desc: each repair stands alone}
            - {pkg: github.com/steadyplan/steadyplan/internal/guard/rules, desc: each repair stands alone}
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
run:
  allow-parallel-runners: true
