# shellcheck shell=bash
# Completion for cusim and cusim-cc. The words come from --help, so they are never out of date.

_cusim_listed() {
    "$@" --help 2>/dev/null | sed -n 's/^  \([-a-z][-A-Za-z_]*\).*/\1/p'
}

_cusim_offer() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "${COMP_WORDS[COMP_CWORD]}")
}

# Where nothing is offered, bash completes file names.
_cusim() {
    local program=$1 word=$2 previous=$3 command=${COMP_WORDS[1]}
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
    if ((COMP_CWORD == 1)); then
        _cusim_offer "$(_cusim_listed "$program") --help --version"
    elif [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" -- "* ]]; then
        return
    elif [[ $previous == --device || $previous == devices ]]; then
        _cusim_offer "$("$program" devices | awk '$2 ~ /^[0-9]+\.[0-9]+$/ { print $1 }')"
    elif [[ $word == -* ]]; then
        _cusim_offer "$(_cusim_listed "$program" "$command")"
    fi
}

_cusim_cc() {
    [[ $2 != -* ]] || _cusim_offer "$(_cusim_listed "$1")"
}

complete -o default -F _cusim cusim
complete -o default -F _cusim_cc cusim-cc
