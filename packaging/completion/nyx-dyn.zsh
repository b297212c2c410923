#compdef nyx-dyn
# Zsh completion for nyx-dyn.

local command=nyx-dyn owner word values about value
local -a specs names actions

if (( CURRENT > 2 )); then
    command=$words[2]
    shift words
    (( CURRENT-- ))
fi

# What follows "--" is another program's command line.
local -i dashes=${words[(i)--]}
if (( dashes < CURRENT )); then
    shift $dashes words
    (( CURRENT -= dashes ))
    _normal
    return
fi

# The table is filled in from the program's own help: command, word, values, description.
while IFS=$'\t' read -r owner word values about; do
    [[ $owner == $command ]] || continue
    if [[ $word != -* ]]; then
        names+=("$word:$about")
        continue
    fi
    about=${${about//\[/\\[}//\]/\\]}
    if [[ $values == - ]]; then
        specs+=("${word}[$about]")
        continue
    fi
    actions=()
    for value in ${=values}; do
        case $value in
        FILE) actions+=('_files') ;;
        DIR) actions+=('_files -/') ;;
        ANY) actions+=('_message value') ;;
        *) actions+=("compadd $value") ;;
        esac
    done
    [[ $word == --* ]] && word+== || word+=+
    specs+=("*${word}[$about]:value:{${(j:;:)actions}}")
done <<'WORDS'
@WORDS@
WORDS

(( $#names )) && specs+=('1:command:{_describe command names}')
_arguments $specs '*:file:_files'
