# shellcheck shell=bash
# Shared by the scripts here: installing what is missing, and building.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Installs those of the named Debian packages that are missing. Only this uses sudo.
need() {
    local package missing=() sudo=()
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing missing packages: ${missing[*]}"
    ((EUID == 0)) || sudo=(sudo)
    "${sudo[@]}" apt-get update -qq
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends "${missing[@]}" </dev/null
} >&2

need_build_tools() {
    need bazel-bootstrap gcc g++ libc6-dev libconfig-dev libjansson-dev libncurses-dev libsystemd-dev
}

# Debian's, whatever else is called bazel on the PATH: newer ones no longer read WORKSPACE.
bazel() {
    /usr/bin/bazel-4 "$@"
}

# Bazel's server would stay behind and show up in the readings, so each call ends it.
bazel_once() {
    local status=0
    (cd "$root" && bazel "$@") || status=$?
    (cd "$root" && bazel shutdown) >/dev/null 2>&1
    return "$status"
} </dev/null

build() {
    need_build_tools
    local log
    log=$(bazel_once build "$@" 2>&1) || {
        echo "$log" >&2
        return 1
    }
}

# Runs the Bazel tests of each "NAME:OPTIONS TARGETS" argument, then counts their cases.
run_suites() {
    local suite words status=0 results
    results=$(mktemp -d)
    for suite; do
        read -ra words <<<"${suite#*:}"
        echo "== tests: ${suite%%:*}"
        bazel_once test --keep_going --nocache_test_results --noshow_progress \
            --build_event_json_file="$results/${suite%%:*}.json" "${words[@]}" || status=1
    done
    /usr/bin/python3 "$root/tools/tally.py" "$results"/*.json || status=1
    rm -r "$results"
    return "$status"
}
