# Whether the command line's subcommand is $argv[1], and no `--` has ended its options.
function __passtrace_in
    set -l words (commandline -opc)[2..]
    contains -- -- $words; and return 1
    set -l command ''
    for word in $words
        contains -- "$command $word" @PATHS@; or break
        set command "$command $word"
    end
    test "$command" = "$argv[1]"
end

# Whether the word being completed is the first after that subcommand.
function __passtrace_right_after
    set -l words '' (commandline -opc)[2..]
    test "$words" = "$argv[1]"
end

function __passtrace_passes
    set -l earlier (commandline -ct | string replace -r -- '^--[\w-]+=' '' | string replace -r -- '[^,]*$' '')
    printf '%s\n' "$earlier"(string split ' ' @PASSES@)
end

@COMMANDS@
complete -c passtrace -n 'test (commandline -opc)[-1] = --' -xa '(__fish_complete_command)'
