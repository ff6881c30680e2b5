# shellcheck shell=bash
# Bash completion for modellint. Options and rules come from the program, so they are never out of date.

_modellint_rules() {
  "$1" rules --format json 2> /dev/null | grep -oE '"id": ?"[^"]+' | cut -d '"' -f 4 | sed 'p; s|/.*||' | sort -u
}

_modellint() {
  local program=$1 current=$2 previous=$3 command=${COMP_WORDS[1]} words='' prefix=''
  # Bash splits --format=json at the equals sign.
  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}

  if ((COMP_CWORD == 1)); then
    words='check diff inspect rules explain config init merge --help --version'
  else
    case $command:$previous in
      rules:--format) words='text json markdown schema' ;;
      config:--format) words='text json' ;;
      inspect:--format) words='text json html policy' ;;
      *:--format) words='text json sarif github gitlab junit markdown' ;;
      *:--report)
        words='text= json= sarif= github= gitlab= junit= markdown='
        compopt -o nospace 2> /dev/null
        ;;
      *:--fail-on) words='error warning note never' ;;
      *:--color) words='auto always never' ;;
      *:--against) words=$(git for-each-ref --format='%(refname:short)' 2> /dev/null) ;;
      *:--config) ;;
      *)
        if [[ $current == -* ]]; then
          words=$("$program" "$command" --help 2> /dev/null | grep -oE -- '--[a-z][a-z-]+' | sort -u)
        elif [[ $previous == --select || $previous == --ignore || $command == rules || $command == explain ]]; then
          words=$(_modellint_rules "$program")
          prefix=${current%"${current##*,}"}
        fi
        ;;
    esac
  fi

  local word
  COMPREPLY=()
  for word in $words; do
    [[ $prefix$word == "$current"* ]] && COMPREPLY+=("$prefix$word")
  done
  return 0
}

complete -o default -F _modellint modellint
