# Completion for davit. To try it: davit completion fish | source

function __davit_candidates
    set -l words (commandline --cut-at-cursor --current-process --tokenize)
    set -l current (commandline --cut-at-cursor --current-token)
    $words[1] complete -- $words[2..] "$current" 2>/dev/null | string match --regex '.+'
    or __fish_complete_path "$current"
end
complete --command davit --no-files --arguments '(__davit_candidates)'
