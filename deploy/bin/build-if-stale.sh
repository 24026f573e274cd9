# shellcheck shell=bash
# Sourced by the commands beside it, which set $root to the checkout and $module to the Maven module that they run.
# Builds that module if a source file is newer than its last build. It then sets $classpath.
out=$root/$module/target

is_built() {
  [ -f "$out/classpath" ] && [ -z "$(
    find "$root/pom.xml" "$root/proto" "$root/hub" "$root/agent" "$root/deploy" \
      \( -name target ! -path "$root/*/src/*" -o -path "$root/*/src/test" \) -prune -o \
      \( -name pom.xml -o -path "$root/*/src/main/*" \) -newer "$out/classpath" -print -quit
  )" ]
}

# Runs a step under the checkout's lock. Several commands may start at once: one does the step, and the others wait.
alone() {
  local shared=$root/deploy/dist/target status=0
  local lock=$shared/build.pid
  mkdir -p "$shared" "$out"
  until ln -s $$ "$lock" 2>/dev/null; do
    if holder=$(readlink "$lock"); then
      kill -0 "$holder" 2>/dev/null || rm -f "$lock"
    elif [ ! -w "$shared" ]; then
      echo "redohub must be built, and $shared is not writable. Run it once as the checkout's owner." >&2
      exit 1
    fi
    sleep 0.2
  done
  "$1" || status=$?
  rm -f "$lock"
  return $status
}

build() {
  is_built && return
  echo "Building redohub. The first build downloads its libraries and takes a minute or two." >&2
  if ! (cd "$root" && mvn -B -q -Dquick -Dmaven.test.skip -pl "$module" -am package) >"$out/build.log" 2>&1 </dev/null; then
    tail -n 30 "$out/build.log" >&2
    echo "The build failed. It needs a JDK of version 17 or later, and Maven 3.8 or later." >&2
    return 1
  fi
}

is_built || alone build

# Maven rewrites a jar in place, under any hub that is running from it. So processes run from copies, which a later
# build replaces by renaming.
has_copies() { [ -f "$out/jars/classpath" ] && ! [ "$out/classpath" -nt "$out/jars/classpath" ]; }
copy_jars() {
  has_copies && return
  local jars jar copy list=
  mkdir -p "$out/jars"
  IFS=: read -r -a jars <"$out/classpath" || true
  for jar in "${jars[@]}"; do
    case $jar in */target/*.jar)
      copy=$out/jars/${jar##*/}
      cp "$jar" "$copy.new" && mv "$copy.new" "$copy" || return
      jar=$copy
      ;;
    esac
    list=${list:+$list:}$jar
  done
  echo "$list" >"$out/jars/classpath.new" && mv "$out/jars/classpath.new" "$out/jars/classpath"
}

has_copies || alone copy_jars
classpath=$(cat "$out/jars/classpath")
