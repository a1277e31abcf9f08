# shellcheck shell=bash
# Shared by the scripts here: installing what is missing, and building.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Runs a command behind one line, which on a terminal counts the seconds. Its output shows if it fails.
quietly() {
    local what=$1 log status=0 start=$SECONDS
    shift
    log=$(mktemp)
    if [[ -t 2 ]]; then
        "$@" </dev/null 2>&1 | tee "$log" | while :; do
            printf '\r\e[K%.64s... %d s' "$what" $((SECONDS - start))
            read -rt 1 || (($? > 128)) || break
        done || status=$?
        printf '\r\e[K'
    else
        [[ $what != Installing* ]] || echo "$what"
        "$@" </dev/null >"$log" 2>&1 || status=$?
    fi
    ((status == 0)) || cat "$log"
    rm "$log"
    return "$status"
} >&2

install_packages() {
    local sudo=()
    ((EUID == 0)) || sudo=(sudo)
    "${sudo[@]}" apt-get update -qq &&
        "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@"
}

# Installs those of the named Debian packages that are missing. Only this uses sudo.
need() {
    local package missing=()
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    # A password is asked for before the line of progress covers the question.
    ((EUID == 0)) || sudo true
    quietly "Installing ${missing[*]}" install_packages "${missing[@]}"
}

need_build_tools() {
    need bazel-bootstrap gcc g++ clang libc6-dev libbpf-dev libconfig-dev libjansson-dev \
        libncurses-dev libsystemd-dev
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
    quietly "Building dtop" bazel_once build "$@"
}

# For builds without Bazel: writes the HTML page's parts as C files into a directory.
embed_page() {
    "$root/tools/embed.sh" page_style <"$root/reporter/output/page/style.css" >"$1/page_style.c"
    cat "$root"/reporter/output/page/*.js | "$root/tools/embed.sh" page_script >"$1/page_script.c"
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
