# shellcheck shell=bash
# Eesen's rules for the options of scripts. Users' scripts source this too, through
# parse_options.sh, so it changes no shell setting and its names stay out of their way. Locals
# start with _, so that no option can name one.

# _hearken_refuse STATUS MESSAGE
_hearken_refuse() {
  printf '%s: error: %s\n' "${0##*/}" "$2" >&2
  exit "$1"
}

# Sources a file of Bash assignments, however an editor has saved it.
_hearken_read_config() {
  local _text _line _number=0 _name _fault
  local -A _line_of_switch=()
  # --name=value, name = value, name= value or two-words=value, which Bash would take for commands.
  local _misspelt='^(-|[[:alnum:]_-]+([[:space:]]+=|=[[:space:]]+[^#;[:space:]]|-[[:alnum:]_-]*=))'
  [[ -f $1 ]] || _hearken_refuse 1 "$1: no such file"
  _text=$(
    source "$(dirname "${BASH_SOURCE[0]}")/../environment.sh"
    copy-text -- "$1"
  ) || exit 1
  while IFS= read -r _line; do
    _number=$((_number + 1)) _name=${_line%%=*}
    if [[ $_line =~ $_misspelt ]]; then
      _hearken_refuse 1 "$1:$_number: write name=value, with _ for - and no space around the ="
    elif [[ $_name =~ ^[a-z][a-z0-9_]*$ && ${!_name:-} =~ ^(true|false)$ ]]; then
      _line_of_switch[$_name]=$_number
    fi
  done <<<"$_text"
  if ! _fault=$(bash -n 2>&1 <<<"$_text"); then
    _fault=${_fault%%$'\n'*}
    _hearken_refuse 1 "$1:${_fault#*line }"
  fi
  # shellcheck disable=SC1091 # The user's file.
  source /dev/stdin <<<"$_text"
  for _name in "${!_line_of_switch[@]}"; do
    printf -v "$_name" %s "${!_name,,}"
    _number=${_line_of_switch[$_name]}
    [[ ${!_name} =~ ^(true|false)$ ]] ||
      _hearken_refuse 1 "$1:$_number: $_name must be true or false, not '${!_name}'"
  done
}

# _hearken_read_options NAME-PATTERN "$@": each leading "--name value" sets the variable of that
# name, which must exist; "--config FILE" is sourced before the others. The results are
# _hearken_words_taken and _hearken_wants_help.
_hearken_read_options() {
  local _pattern=^$1$ _total=$(($# - 1)) _name _index
  local -a _settings=()
  _hearken_wants_help=false
  shift
  while [[ ${1:-} == --* || ${1:-} == -h ]]; do
    case $1 in
      --help | -h) _hearken_wants_help=true && return ;;
      --) shift && break ;;
      --*=*) _hearken_refuse 2 "scripts take options as two words: ${1%%=*} ${1#*=}" ;;
    esac
    _name=${1#--}
    _name=${_name//-/_}
    if [[ $_name != config ]] && ! [[ $_name =~ $_pattern && -v $_name ]]; then
      _hearken_refuse 2 "unknown option $1; --help lists the options"
    fi
    (($# >= 2)) || _hearken_refuse 2 "$1 needs a value"
    if [[ $_name == config ]]; then
      _hearken_read_config "$2"
    elif [[ ${!_name} =~ ^(true|false)$ && ! $2 =~ ^(true|false)$ ]]; then
      _hearken_refuse 2 "$1 must be true or false, not '$2'"
    fi
    if [[ -v $_name ]]; then _settings+=("$_name" "$2"); fi
    shift 2
  done
  for ((_index = 0; _index < ${#_settings[@]}; _index += 2)); do
    printf -v "${_settings[_index]}" %s "${_settings[_index + 1]}"
  done
  _hearken_words_taken=$((_total - $#))
}
