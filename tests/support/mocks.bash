# mock NAME CODE: a Bash program in ./bin, which comes first on the PATH.
mock() {
  mkdir -p bin
  printf '#!/usr/bin/env bash\n%s\n' "$2" >"bin/$1"
  chmod +x "bin/$1"
  PATH=$PWD/bin:$PATH
}
