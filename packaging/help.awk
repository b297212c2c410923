# Reads one command's --help. With want=manual it prints a section of the man page, and with
# want=words one line for each word that may follow the command, with tabs between these fields:
#   the command; the word; its values (FILE, DIR, ANY and literal choices, or "-"); what it does

function roff(text,    out, i, c) {
    for (i = 1; i <= length(text); i++) {
        c = substr(text, i, 1)
        out = out (c == "\\" ? "\\e" : c == "-" ? "\\-" : c == "'" ? "\\(aq" : c)
    }
    return "\\&" out
}

function manual(line) {
    if (want == "manual")
        print line
}

function word(name, values, about) {
    if (want == "words" && !seen[name]++)
        printf "%s\t%s\t%s\t%s\n", command, name, values, about
}

# A placeholder such as MODE has its choices in the description: "auto, landlock or none".
function values_of(placeholder, about,    parts, count, i, out) {
    if (placeholder == "")
        return "-"
    sub(/ \(default\)/, "", about)
    if (placeholder ~ /^[A-Z]+$/ && match(about, /(^|: )[a-z]+(, [a-z]+)+ or [a-z]+/)) {
        placeholder = substr(about, RSTART, RLENGTH)
        sub(/^: /, "", placeholder)
        gsub(/, | or /, "|", placeholder)
    }
    count = split(placeholder, parts, "|")
    for (i = 1; i <= count; i++) {
        if (parts[i] ~ /FILE|PATH|REPORT|BUNDLE/)
            parts[i] = "FILE"
        else if (parts[i] != "DIR" && parts[i] !~ /^[a-z][a-z-]*$/)
            parts[i] = "ANY"
        out = out (i > 1 ? " " : "") parts[i]
    }
    return out
}

function finish_item(    parts, count, i, last) {
    if (term == "")
        return
    manual(".TP\n.B " roff(term) "\n" roff(about))
    count = split(term, parts, /,? /)
    last = parts[count] ~ /^-/ ? "" : parts[count]
    for (i = 1; term ~ /^-/ && i <= count; i++)
        if (parts[i] ~ /^-/)
            word(parts[i], values_of(last, about), about)
    if (term ~ /^nyx-dyn [a-z]/)
        word(parts[2], "-", about)
    else if (term ~ /^[a-z]+( |$)/ && parts[1] != "nyx-dyn")
        word(parts[1], "-", about)
    term = ""
}

NR == 1 { manual(".SS " command) }

/^(Usage:)? +nyx-dyn / && command != "nyx-dyn" && !past_usage {
    sub(/^(Usage:)? +/, "")
    manual(".B " roff($0) "\n.br")
    next
}

{ past_usage = 1 }

# An item is indented by two, or by six if it has no short form. Its text may run on below.
/^  [^ ]/ || /^      --/ {
    finish_item()
    sub(/^ +/, "")
    term = $0
    about = ""
    if (match($0, /  +/)) {
        term = substr($0, 1, RSTART - 1)
        about = substr($0, RSTART + RLENGTH)
    }
    next
}

/^ / && term != "" {
    sub(/^ +/, "")
    about = about (about == "" ? "" : " ") $0
    next
}

{
    if (term != "" || after_blank)
        new_paragraph = 1
    finish_item()
    after_blank = $0 == ""
    if (after_blank)
        next
    manual((new_paragraph ? ".PP\n" : "") roff($0))
    new_paragraph = 0
}

END {
    finish_item()
    word("--help", "-", "show the help")
    if (command == "nyx-dyn")
        word("--version", "-", "show the version")
}
