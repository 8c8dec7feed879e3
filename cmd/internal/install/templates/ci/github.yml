# uah init wrote this once. It is yours to edit: pin uah's version, and add what your tests need.
name: uah
on:
  pull_request:
    types: [opened, synchronize, reopened, labeled]
permissions:
  contents: read
jobs:
  gates:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      # Records say which commits an agent made. Git does not fetch them by itself, and there may be none yet.
      - run: git -c credential.helper='!f() { echo username=x-access-token; echo "password=$TOKEN"; }; f' fetch origin +refs/notes/uah:refs/notes/uah || true
        env:
          TOKEN: {{`${{ github.token }}`}}
      - uses: actions/setup-go@v6
        with:
          go-version: stable
      - run: {{.Install}}
{{- range .Toolchains}}{{if .Setup}}
      - run: {{.Setup}}
{{- end}}{{end}}
      - run: uah verify
      # The rules come from the base branch, so a change cannot weaken its own gates.
      # To accept a change to them, a maintainer adds the label accept-rules.
      # To accept a test that the change drops, the label is accept-tests.
      - run: uah gate check --base "origin/$GITHUB_BASE_REF" ${ACCEPT:+--accept-rules} ${ACCEPT_TESTS:+--accept-tests}
        env:
          ACCEPT: {{`${{ startsWith(github.event.label.name, 'accept-') && contains(github.event.pull_request.labels.*.name, 'accept-rules') && 'yes' || '' }}`}}
          ACCEPT_TESTS: {{`${{ startsWith(github.event.label.name, 'accept-') && contains(github.event.pull_request.labels.*.name, 'accept-tests') && 'yes' || '' }}`}}
