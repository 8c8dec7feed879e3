#!/usr/bin/env bash
# The GitHub Action, in two steps: "install" and "check". Every input arrives as a variable, so none is ever read as code.
set -euo pipefail

fail() {
	echo "uah action: $1" >&2
	exit 2
}

digest() {
	if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi <"$1" | cut -d ' ' -f 1
}

archive_name() {
	local system arch
	case $RUNNER_OS in Linux) system=linux ;; macOS) system=darwin ;; *) fail "it runs on Linux and macOS, and this is $RUNNER_OS" ;; esac
	case $RUNNER_ARCH in X64) arch=amd64 ;; ARM64) arch=arm64 ;; *) fail "there is no build for $RUNNER_ARCH" ;; esac
	echo "uah_${INPUT_VERSION}_${system}_$arch.tar.gz"
}

download() {
	curl --fail --silent --show-error --location --retry 3 --globoff --proto-redir =https --output "$2" --url "$1" || fail "could not download $1"
}

install_release() {
	local programs=$1 from=${INPUT_FROM:-https://github.com/universal-agent-harness/uah/releases/download/$INPUT_VERSION} name listed pinned
	[[ $INPUT_VERSION =~ ^[0-9A-Za-z][0-9A-Za-z.-]*$ ]] || fail "version must be a release's name, such as v1.2.3"
	[[ $from == https://* || $from == file://* ]] || fail "from must start with https:// or file://"
	name=$(archive_name)
	download "${from%/}/SHA256SUMS" "$programs/SHA256SUMS"
	pinned=$(tr A-F a-f <<<"$INPUT_SHA256")
	[[ -z $pinned || $(digest "$programs/SHA256SUMS") == "$pinned" ]] || fail "SHA256SUMS does not have the checksum that sha256 gives"
	listed=$(awk -v name="$name" '$2 == name { print $1 }' "$programs/SHA256SUMS")
	[[ -n $listed ]] || fail "SHA256SUMS does not list $name"
	download "${from%/}/$name" "$programs/$name"
	[[ $(digest "$programs/$name") == "$listed" ]] || fail "$name does not have the checksum that SHA256SUMS lists"
	tar -xzf "$programs/$name" -C "$programs" uah uah-hook
}

install_from_source() {
	[[ -z $INPUT_FROM$INPUT_SHA256 ]] || fail "from and sha256 need a version"
	command -v go >/dev/null || fail "with no version, uah is built from source, which needs Go: give a version, or run actions/setup-go first"
	CGO_ENABLED=0 GOWORK=off go build -C "$GITHUB_ACTION_PATH" -trimpath -buildvcs=false -ldflags='-s -w' -o "$1/" ./cmd/uah ./cmd/uah-hook
}

install_programs() {
	local programs
	programs=$(mktemp -d "$RUNNER_TEMP/uah.XXXXXX")
	if [[ -n $INPUT_VERSION ]]; then install_release "$programs"; else install_from_source "$programs"; fi
	"$programs/uah" --version
	echo "$programs" >>"$GITHUB_PATH"
}

# A misspelt value is an error, since taking it for "false" would skip the check.
is_true() {
	case $2 in true | True | TRUE) return 0 ;; false | False | FALSE) return 1 ;; *) fail "$1 must be true or false" ;; esac
}

check() {
	is_true check "$INPUT_CHECK" || return 0
	local command=(uah gate check) base=${INPUT_BASE:-${GITHUB_BASE_REF:+origin/$GITHUB_BASE_REF}}
	[[ -z $base ]] || command+=("--base=$base")
	[[ -z $INPUT_GOAL ]] || command+=("--goal=$INPUT_GOAL")
	! is_true accept-rules "$INPUT_ACCEPT_RULES" || command+=(--accept-rules)
	! is_true accept-tests "$INPUT_ACCEPT_TESTS" || command+=(--accept-tests)
	exec "${command[@]}"
}

case ${1-} in install) install_programs ;; check) check ;; *) fail "the step must be install or check" ;; esac
