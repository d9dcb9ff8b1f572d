#compdef passtrace

_passtrace_passes() {
    local names=@PASSES@
    local -a passes=(${=names})
    _sequence compadd - -a passes
}

_passtrace() {
    local command= result=1
    local -a commands arguments
    while true; do
        case $command in
@COMMANDS@
        esac
        (( CURRENT > 2 && ${commands[(I)${(b)words[2]}:*]} )) || break
        command+=" $words[2]"
        shift words
        (( CURRENT-- ))
    done

    local dashes=${words[(i)--]}
    if [[ $command == ' run' ]] && (( dashes < CURRENT )); then
        shift $dashes words
        (( CURRENT -= dashes ))
        _normal
        return
    fi
    (( CURRENT == 2 )) && _describe command commands && result=0
    _arguments -s -S : $arguments && result=0
    return result
}

if [[ $funcstack[1] == _passtrace ]]; then
    _passtrace "$@"
else
    compdef _passtrace passtrace
fi
