#!/bin/sh
# Installs cw into ~/.local/bin, or CROSSWEAVE_BIN_DIR, without root.
# It downloads the newest release or, run from a clone, builds that clone.
set -eu

# The release workflow fills this in.
release_url=''

fail() {
  printf 'cw: %s\n' "$1" >&2
  exit 1
}

has() {
  command -v "$1" >/dev/null 2>&1
}

detect_target() {
  case $(uname -m) in
    x86_64 | amd64) cpu=x64 ;;
    aarch64 | arm64) cpu=arm64 ;;
    *) fail "there is no build for the $(uname -m) processor; cw runs on x64 and arm64" ;;
  esac
  case $(uname -s) in
    Darwin)
      # A shell under Rosetta reports x86_64 on Apple silicon.
      if [ "$(sysctl -n sysctl.proc_translated 2>/dev/null)" = 1 ]; then cpu=arm64; fi
      target=darwin-$cpu
      ;;
    Linux)
      target=linux-$cpu
      if ldd --version 2>&1 | grep -q musl; then target=$target-musl; fi
      ;;
    MINGW* | MSYS* | CYGWIN*) target=windows-$cpu ;;
    *) fail "there is no build for $(uname -s); cw runs on macOS, Linux and Windows" ;;
  esac
}

download() {
  if has curl; then
    if [ -t 2 ] && [ "$1" != SHA256SUMS ]; then show=--progress-bar; else show=--silent; fi
    curl --fail --location --show-error "$show" --connect-timeout 30 --speed-limit 1 --speed-time 30 \
      --output "$work/$1" "$release_url/$1"
  elif has wget; then
    wget -q -O "$work/$1" "$release_url/$1"
  else
    fail "curl or wget is needed to download cw"
  fi || fail "cannot download $release_url/$1; nothing was installed"
}

checksum() {
  if has sha256sum; then
    sha256sum
  elif has shasum; then
    shasum -a 256
  else
    fail "sha256sum or shasum is needed to check the download"
  fi
}

fetch_release() {
  detect_target
  download SHA256SUMS
  entry=$(tr -d '\r' <"$work/SHA256SUMS" | grep -E "^[0-9a-f]{64} [ *]cw-[0-9A-Za-z.-]+-$target\.tar\.gz\$" | tail -n 1)
  [ -n "$entry" ] || fail "$release_url/SHA256SUMS lists no archive for $target"
  archive=cw-${entry#*cw-}
  printf 'Downloading %s\n' "$archive" >&2
  download "$archive"
  actual=$(checksum <"$work/$archive")
  [ "${actual%% *}" = "${entry%% *}" ] || fail "$archive does not match its checksum; nothing was installed"
  (cd "$work" && tar -xzf "$archive")
  if ! "$work/cw" --version >/dev/null; then
    case $target in *-musl) fail "cw does not start; it needs libstdc++ (apk add libstdc++)" ;; esac
    fail "cw does not start on this machine; nothing was installed"
  fi
}

build_clone() {
  if has node; then runtime=node; elif has bun; then runtime=bun; else
    fail "building this clone needs Node 20 or Bun on PATH"
  fi
  printf 'Building %s\n' "$1" >&2
  (cd "$1" && "$runtime" scripts/with-bun.mjs scripts/build.ts "$work/cw" >/dev/null)
}

main() {
  # Not /tmp, which may be mounted noexec.
  cache=${XDG_CACHE_HOME:-$HOME/.cache}
  mkdir -p "$cache"
  work=$(mktemp -d "$(cd "$cache" && pwd)/cw-install.XXXXXX")
  trap 'rm -rf "$work"' EXIT
  trap 'exit 1' HUP INT TERM

  release_url=${CROSSWEAVE_RELEASE_URL:-$release_url}
  release_url=${release_url%/}
  # Piped into a shell, $0 is that shell, and the current folder must not pass for a clone.
  if [ -n "$release_url" ]; then
    fetch_release
  elif [ "${0##*/}" = install.sh ] && [ -f "$(dirname "$0")/scripts/build.ts" ]; then
    build_clone "$(CDPATH='' cd "$(dirname "$0")" && pwd)"
  else
    fail "this installer names no release; run it from a clone, or set CROSSWEAVE_RELEASE_URL"
  fi
  "$work/cw" self-install
}

# Last, so that a download of this script that is cut short runs nothing.
main
