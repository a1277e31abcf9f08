# shellcheck shell=bash
# Completion for dtop, dtop-report and dtop-launch. Options come from the command's own --help.

_dtop() {
    # shellcheck disable=SC2034 # _init_completion sets them all
    local cur prev words cword split i choices
    _init_completion -s || return
    for ((i = cword - 1; i > 0; i--)); do
        # Only with --compare does a later "--" begin a command.
        if [[ ${words[i]} == -- && (" ${words[*]:0:i} " != *" -- "* || " ${words[*]} " == *" --compare "*) ]]; then
            _command_offset $((i + 1))
            return
        fi
    done
    case $prev in
    --marks | --input | --baseline | --out | --record | --replay | --config | --calibration) _filedir; return ;;
    --cgroup) _filedir -d; return ;;
    -o | --output)
        choices="text json"
        [[ $1 == *dtop-launch ]] || choices+=" csv prometheus trace classic html markdown"
        ;;
    --by) choices="cpu core socket node" ;;
    --who-by) choices="process thread cgroup" ;;
    --sh | --setup | --prepare | --conclude | --cleanup) choices=$(compgen -c -- "$cur") ;;
    --basis) choices="time score" ;;
    -m | --mode) choices="0 1" ;;
    -P | --cpus) choices=all ;;
    -N | --name) choices=$(compgen -G '/dev/shm/dtop.*' | sed -n 's|^/dev/shm/dtop\.\([[:alnum:]_.-]*\)$|\1|p') ;;
    -L | --sweep | --label | --per-match | --precision | --max-* | --settle | --spikes | --run-timeout) return ;;
    -[inrtw] | --interval | --count | --runs | --timeout | --warmup | --per | --separator | --from | --to) return ;;
    *) choices=$("$1" --help | sed -n 's/^  .... *\(--[a-z-]*\).*/\1/p') ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$cur")
}

complete -F _dtop dtop dtop-report dtop-launch
