# Compares declared versions with those installed, and prints each that differs. POSIX sh, as in BusyBox.
for tool in find grep sed tr; do
  command -v "$tool" >/dev/null || { echo "the image has no $tool to search with"; exit 3; }
done
export LC_ALL=C
exec 2>/dev/null </dev/null
compared=''
# Every Python environment, whether or not it has pip. One "name version" a line.
packages=$(find / \( -path /proc -o -path /sys -o -path /dev -o -name .cache -o -name _vendor \) -prune \
  -o -path '*-packages/*' \( -name '*.dist-info' -o -name '*.egg-info' \) -prune -print |
  sed -e 's|.*/||' -e 's|\.[a-z]*-info$||' -e 's|-py[0-9.]*$||' -e 's|-\([0-9][^-]*\)$| \1|' | tr 'A-Z' 'a-z')

# NAME DECLARED REGEX INSTALLED. What is not installed may belong to another machine, or to the tests.
compare() {
  [ -n "$4" ] || return 1
  compared=yes
  printf '%s\n' "$4" | grep -qE "$3" || echo "$1 is declared as $2, and installed as" $4
}

# NAME DECLARED REGEX PACKAGE_REGEX
package() { compare "$1" "$2" "$3" "$(printf '%s\n' "$packages" | grep -E "$4" | sed 's/.* //')"; }

# NAME DECLARED REGEX PACKAGE_REGEX PROGRAM...
tool() {
  package "$@" && return
  name=$1 declared=$2 regex=$3; shift 4
  compare "$name" "$declared" "$regex" "$(
    for program in "$@"; do
      command -v "$program" >/dev/null && said=$("$program" --version 2>&1) &&
        printf '%s\n' "$said" | sed -n 1p | grep -oE '[0-9]+(\.[0-9]+)+'
    done
  )"
}

finish() {
  [ -n "$compared" ] || { echo "nothing whose version is declared was found in the image"; exit 3; }
}
