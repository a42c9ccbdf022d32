#!/usr/bin/env bash
# Follow the README as a new user would, on a copy of the checkout in a new minimal Debian root that
# has no reference data. The root downloads from Debian, PyPI and Hugging Face, with this machine's
# proxy settings and local certificates. It is kept until the product's sources change, so a run that
# was cut short resumes.
#
# Usage:   tools/install/try-readme.sh [options]
# Example: tools/install/try-readme.sh --work-dir /var/tmp/readme --steps 'demo deb'
#
# The steps are:
#   root        only makes the root
#   demo        the README's first commands, with make demo; every later step starts with this, once
#   commands    hearken doctor, train, transcribe and align, on the corpus that the demo fetched
#   pretrained  the README's transcription with a model from Hugging Face, of synthesised speech
#   deb         make deb; the package is installed, used and removed
#   wheel       make wheel; the wheel is installed with pip and tested
#   test        the README's make test
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../../utils/common.sh"
source "$HEARKEN_ROOT/tools/release/debian-root.bash"
source "$HEARKEN_ROOT/tools/install/readme-commands.bash"

steps='demo commands pretrained deb wheel test' # Which steps to run, with spaces between.
suite=bookworm                                  # Debian's release.
work_dir=$HEARKEN_ROOT/build/try-readme         # Where its root is made.
parse_args 0 "$@"
require_steps root demo commands pretrained deb wheel test
root=$(absolute_path "$work_dir")/$suite
readonly SENTENCE='the weather will be cold tomorrow morning'
readonly DEMO=/hearken/egs/festvox_ru/work

# What a new machine on this network would be given. Sets the array variables. The system's bundle of
# certificates is left for the README's commands to install.
share_network_settings() {
  local name
  cp /etc/hosts /etc/resolv.conf "$root/etc"
  { apt-config dump 2>/dev/null || true; } | awk 'tolower($1) ~ /^acquire::https?::proxy/' \
    >"$root/etc/apt/apt.conf.d/90proxy"
  if [[ -d /usr/local/share/ca-certificates ]]; then cp -RL --parents /usr/local/share/ca-certificates "$root"; fi
  variables=(DEBIAN_FRONTEND=noninteractive)
  for name in {http,https,no}_proxy {HTTP,HTTPS,NO}_PROXY HF_ENDPOINT "${!HF_HUB_@}" \
    PIP_{INDEX_URL,DEFAULT_TIMEOUT,CERT} SSL_CERT_FILE {CURL,REQUESTS}_CA_BUNDLE; do
    [[ -n ${!name:-} && $name != HF_HUB_@(CACHE|OFFLINE) ]] || continue
    variables+=("$name=${!name}")
    if [[ $name == *_@(CERT|CERT_FILE|CA_BUNDLE) && ${!name} != /etc/ssl/certs/ca-certificates.crt ]]; then
      install -D -m 644 "${!name}" "$root/${!name}"
    fi
  done
}

# in_root <COMMANDS: runs them in the root's checkout.
in_root() {
  # The mounts end with the namespace.
  # shellcheck disable=SC2016 # For the inner shell.
  unshare --mount bash -ec '
    mount --bind "$1" "$1" # So that unshare works inside.
    for folder in dev proc sys; do mount --rbind "/$folder" "$1/$folder"; done
    exec chroot "$1" env -i -C /hearken PATH=/usr/sbin:/usr/bin HOME=/root "${@:3}" \
      bash -e -o pipefail -x -c "$2" </dev/null' - "$root" "$(cat)" "${variables[@]}"
}

step_root() { in_root <<<'test -f README.md && test ! -e ../shared'; }

step_demo() {
  readme_commands demo >"$root/commands"
  in_root <"$root/commands" | tee "$root/output"
  grep -q '^%WER' "$root/output" || die "the demo printed no word error rate"
  touch "$root/demo-passed"
}

step_commands() {
  in_root <<END
PATH=\$PWD/build/bin:\$PATH
voice=\$(echo $DEMO/download/festvox_ru/usr/share/festival/voices/russian/*/wav)
rm -rf ~/trial && mkdir -p ~/trial/recordings && cd ~/trial
while read -r key words; do
  cp "\$voice/\$key.wav" recordings
  echo "\$words" >"recordings/\$key.txt"
done <$DEMO/data/test/text
hearken doctor
hearken train --epochs 3 recordings/ my-model
hearken transcribe --format srt $DEMO/model "\$voice/ru_0001.wav" | grep -e '-->'
hearken align $DEMO/model recordings/ times/
END
}

step_pretrained() {
  local recording
  readme_commands pretrained >"$root/commands"
  # The user brings the recordings that the commands name.
  while read -r recording; do
    ffmpeg -nostdin -loglevel error -y -f lavfi -i "flite=voice=slt:text=$SENTENCE" "$root/hearken/$recording"
  done < <(grep -oP '(?<= )[\w-]+\.(wav|flac|mp3|mp4|m4a|mkv|ogg|webm)\b' "$root/commands")
  in_root <"$root/commands" | tee "$root/output"
  [[ $(tr '[:upper:]\n' '[:lower:] ' <"$root/output") == *'cold tomorrow'* ]] ||
    die "the transcript above should be '$SENTENCE'"
}

step_deb() {
  in_root <<END
rm -f build/*.deb
make deb
apt-get install "\$PWD"/build/hearken_*.deb
trap 'apt-get purge hearken' EXIT
cd ~
hearken doctor
read -r _ audio <$DEMO/data/test/wav.scp
hearken transcribe --format srt $DEMO/model "\$audio" | grep -e '-->'
END
}

# shellcheck disable=SC2016 # For the root's shell.
step_wheel() { in_root <<<'make wheel; tools/install/check-wheel.sh "$PWD"/build/hearken-*.whl'; }

step_test() {
  readme_commands test >"$root/commands"
  in_root <"$root/commands"
}

key=$(source_checksum "$PRODUCT_SOURCES tools/dependencies.sh" && readme_commands all)
use_debian_root "$root" "$key" "$suite"
share_network_settings
echo 'APT::Get::Assume-Yes "true";' >"$root/etc/apt/apt.conf.d/90assume-yes"
copy_checkout "$root/hearken"
for step in $steps; do
  if [[ $step != @(root|demo) && ! -f $root/demo-passed ]]; then step_demo; fi
  "step_$step"
  say "the step '$step' works in a new Debian root"
done
