# Bash completion for nyx-dyn. It does not need the bash-completion package.
# shellcheck shell=bash

# Filled in from the program's own help: command, word, values, description.
_nyx_dyn_words() {
    cat <<'WORDS'
@WORDS@
WORDS
}

# Adds what starts with $1 from among the values that follow it.
_nyx_dyn_offer() {
    local typed=$1 value
    shift
    for value in "$@"; do
        case $value in
        FILE | DIR)
            compopt -o filenames 2>/dev/null
            [[ $value == DIR ]] && value=directory || value='file'
            mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -A "$value" -- "$typed")
            ;;
        ANY) ;;
        "$typed"*) COMPREPLY+=("$value") ;;
        esac
    done
}

_nyx_dyn() {
    local typed=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
    local command=nyx-dyn owner word values i
    local -a options=() names=() choices=()
    COMPREPLY=()
    ((COMP_CWORD > 1)) && command=${COMP_WORDS[1]}

    # Readline splits --format=json into three words.
    if [[ $typed == = ]]; then
        typed=
    elif [[ $previous == = ]]; then
        previous=${COMP_WORDS[COMP_CWORD - 2]}
    fi

    for ((i = 2; i < COMP_CWORD; i++)); do
        if [[ ${COMP_WORDS[i]} == -- ]]; then
            _nyx_dyn_offer "$typed" FILE
            return
        fi
    done

    while IFS=$'\t' read -r owner word values _; do
        [[ $owner == "$command" ]] || continue
        if [[ $word == "$previous" && $values != - ]]; then
            IFS=' ' read -ra choices <<<"$values"
            _nyx_dyn_offer "$typed" "${choices[@]}"
            return
        fi
        [[ $word == -* ]] && options+=("$word") || names+=("$word")
    done < <(_nyx_dyn_words)

    if [[ $typed == -* ]]; then
        _nyx_dyn_offer "$typed" "${options[@]}"
    elif ((${#names[@]} && COMP_CWORD <= 2)); then
        _nyx_dyn_offer "$typed" "${names[@]}"
    else
        _nyx_dyn_offer "$typed" FILE
    fi
}

complete -F _nyx_dyn nyx-dyn
