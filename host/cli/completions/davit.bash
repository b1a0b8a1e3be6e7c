# shellcheck shell=bash
# Completion for davit. To try it: source <(davit completion bash)

_davit() {
  mapfile -t COMPREPLY < <("$1" complete -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
# With no candidate, the shell offers files.
complete -o default -F _davit davit
