#compdef davit
# To try it: source <(davit completion zsh)

_davit() {
  local -a candidates=(${(f)"$("$words[1]" complete -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#candidates )); then compadd -a candidates; else _files; fi
}
if [[ $funcstack[1] == _davit ]]; then _davit; else compdef _davit davit; fi
