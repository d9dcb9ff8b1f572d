# Sets $options, $commands and $values for the subcommand $1 and its option $2. Fails if the option
# takes no value.
_passtrace_look_up() {
    values=
    case $1 in
@COMMANDS@
    esac
}

_passtrace() {
    local options commands values command= index word
    local current=${2-${COMP_WORDS[COMP_CWORD]}} previous=${COMP_WORDS[COMP_CWORD - 1]} kept=
    COMPREPLY=()
    for ((index = 1; index < COMP_CWORD; index++)); do
        word=${COMP_WORDS[index]}
        _passtrace_look_up "$command" ''
        [[ " $commands " == *" $word "* && -n $word ]] || break
        command+=" $word"
    done
    for (( ; index < COMP_CWORD; index++)); do
        if [[ ${COMP_WORDS[index]} == -- ]]; then
            # The compiler; its arguments, like logs, are left to bash's own completion of files.
            [[ $command == ' run' && $previous == -- ]] && COMPREPLY=($(compgen -c -- "$current"))
            return 0
        fi
    done

    # bash makes a word of `=`, unless COMP_WORDBREAKS lacks it.
    if [[ ${COMP_WORDS[COMP_CWORD]} == = ]]; then
        current=
    elif [[ $previous == = ]]; then
        previous=${COMP_WORDS[COMP_CWORD - 2]}
    elif [[ $current == --*=* ]]; then
        previous=${current%%=*} kept=${current%%=*}= current=${current#*=}
    fi

    if _passtrace_look_up "$command" "$previous"; then
        if [[ $values == @passes ]]; then
            values=@PASSES@
            kept+=${current%"${current##*,}"} current=${current##*,}
        fi
    elif [[ $current == -* ]]; then
        values=$options
    elif [[ ${command##* } == "$previous" || $COMP_CWORD == 1 ]]; then
        values=$commands
    fi
    COMPREPLY=($(compgen -P "$kept" -W "$values" -- "$current"))
    return 0
}

complete -F _passtrace -o bashdefault -o default passtrace
