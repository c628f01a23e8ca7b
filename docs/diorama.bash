# shellcheck shell=bash
# Bash completion. Commands, verbs, options and templates come from --help, so they are never stale.

_diorama_words() {
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -W "$1" -- "${COMP_WORDS[COMP_CWORD]}")
}

# The commands or verbs in the help of a program or of its command.
_diorama_listed() {
    "$@" --help | sed -n '/^  diorama /d; s/^  \([a-z][a-z-]*\) .*/\1/p'
}

# With no reply, the shell offers file names.
_diorama() {
    local program=${COMP_WORDS[0]/#\~/$HOME} command=${COMP_WORDS[1]}
    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
    COMPREPLY=()
    if ((COMP_CWORD == 1)); then
        _diorama_words "--help --version $(_diorama_listed "$program")"
    elif [[ $word == -* ]]; then
        _diorama_words "$("$program" "$command" --help 2>/dev/null |
            sed -n 's/^  \(-., \)\?\(--[a-z-]*\).*/\2/p')"
    else
        case $previous in
        --display) _diorama_words 'auto drm fbdev headless' ;;
        --rotate) _diorama_words '0 90 180 270' ;;
        export) _diorama_words 'days hours wins' ;;
        ctl | prizes) _diorama_words "$(_diorama_listed "$program" "$previous")" ;;
        new) _diorama_words "$("$program" new --help | sed -n 's/,//g; s/^Templates://p')" ;;
        esac
    fi
}

complete -o default -F _diorama diorama
