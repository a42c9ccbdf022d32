# Bash completion for hearken. It asks the installation for its tools and their options.

_hearken_words() {
  local path
  for path in "$("$1" locate tools)"/*; do
    path=${path##*/}
    [[ $path == hearken ]] || echo "${path#hearken-}"
  done
}

_hearken_scripts() {
  local root path
  root=$("$1" locate steps) && root=${root%/*}
  for path in "$root"/{steps/*,utils/*,egs/*/run*.sh}; do
    if [[ -f $path && -x $path ]]; then echo "${path#"$root/"}"; fi
  done
}

# Where this offers nothing, Bash completes file names.
_hearken() {
  local program=${1/#\~\//$HOME/} word=$2 command=${COMP_WORDS[1]} choices=''
  if ((COMP_CWORD == 1)) || [[ $COMP_CWORD == 2 && $command == help ]]; then
    choices="help --help --version $(_hearken_words "$program")"
    if [[ $word == */* ]]; then choices=$(_hearken_scripts "$program"); fi
  elif [[ $word == -* ]]; then
    choices="--help $("$program" help "$command" | sed -nE 's/^  (--[a-z0-9-]+=?).*/\1/p')"
  elif [[ $command == locate ]]; then
    choices=$("$program" locate | cut -d ' ' -f 1)
  fi 2>/dev/null
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
  if [[ ${COMPREPLY[*]} == *= ]]; then compopt -o nospace 2>/dev/null; fi
  return 0
}

complete -o default -F _hearken hearken
