version: "2"
run:
  build-tags: [conformance, dist, soak]
  allow-serial-runners: true
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, gocognit, gocritic, modernize, nilerr, nolintlint, revive, unconvert, usestdlibvars]
  settings:
    gocognit:
      min-complexity: 30
    staticcheck:
      # Naming an embedded field often reads better.
      checks: [all, -QF1008, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022]
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
    rules:
      # Rolling back after a commit always "fails".
      - linters: [errcheck]
        text: Rollback
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/universal-agent-harness/uah]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
