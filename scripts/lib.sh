# shellcheck shell=bash
# Sourced by every script: stops on errors, moves to the project root and defines `need`.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
ROOT=$PWD

say() { printf '%s\n' "$*" >&2; }

die() {
  say "$*"
  exit 1
}

# Runs a command as root, or fails rather than ask for a password with no terminal.
as_root() {
  if [ "$(id -u)" = 0 ]; then
    "$@"
  elif [ -t 0 ]; then
    sudo "$@"
  else
    sudo -n "$@"
  fi
}

# apt_install PACKAGE: leaves it to the caller to check that it worked.
apt_install() {
  command -v apt-get >/dev/null || return 1
  say "Installing $1 with apt."
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
  if [ -z "${APT_UPDATED:-}" ]; then
    as_root "${apt[@]}" update >&2 || return 1
    APT_UPDATED=1
  fi
  as_root "${apt[@]}" install -y --no-install-recommends "$1" >/dev/null
}

# conda_prefix PACKAGE[=VERSION]: prints where conda_install puts it.
conda_prefix() { printf '%s\n' "$ROOT/.tools/${1//[^A-Za-z0-9._-]/-}"; }

# conda_install PACKAGE[=VERSION]: installs it under .tools/, unless it is there.
conda_install() {
  local prefix
  prefix=$(conda_prefix "$1")
  [ ! -d "$prefix/bin" ] || return 0
  command -v micromamba >/dev/null || return 1
  say "Installing $1 from conda-forge into ${prefix#"$ROOT"/}."
  micromamba create -q -y -p "$prefix" -c conda-forge "$1" </dev/null >&2
}

# need COMMAND DEBIAN_PACKAGE [CONDA_PACKAGE]: uses the command on the PATH, or else installs it and says so.
need() {
  local command=$1 debian=$2 conda=${3:-}
  if command -v "$command" >/dev/null; then return; fi
  if [ -z "$conda" ] || [ ! -x "$(conda_prefix "$conda")/bin/$command" ]; then
    if apt_install "$debian" && command -v "$command" >/dev/null; then return; fi
  fi
  if [ -n "$conda" ] && conda_install "$conda"; then
    PATH=$PATH:$(conda_prefix "$conda")/bin
  fi
  command -v "$command" >/dev/null ||
    die "Cannot find $command. Install it (Debian: $debian${conda:+; conda-forge: $conda}) and run this again."
}

# need_maven: Debian's JDK and Maven are older than this project needs, so it gets newer ones under .tools/.
need_maven() {
  if ! at_least 25 "${JAVA_HOME:+$JAVA_HOME/bin/}javac"; then
    conda_install openjdk=25 || die "Cannot find JDK 25. Install it, set JAVA_HOME and run this again."
    JAVA_HOME=$(conda_prefix openjdk=25)/lib/jvm
    export JAVA_HOME
  fi
  if ! at_least 3.10 mvn; then
    local version=3.10.3
    if [ ! -d ".tools/apache-maven-$version" ]; then
      need mvn maven maven
      say "Fetching Maven $version into .tools/."
      (cd / && mvn -q -B org.apache.maven.plugins:maven-dependency-plugin:3.11.0:unpack \
        -Dartifact="org.apache.maven:apache-maven:$version:tar.gz:bin" \
        -DoutputDirectory="$ROOT/.tools" -DmarkersDirectory="$ROOT/.tools" >&2)
    fi
    PATH=$ROOT/.tools/apache-maven-$version/bin:$PATH
  fi
}

# at_least VERSION COMMAND
at_least() {
  local found
  found=$("$2" --version 2>/dev/null | grep -oE '[0-9][0-9.]*' | sed -n 1p) && printf '%s\n' "$1" "$found" | sort -CV
}

# libfaketime steps the clocks of test servers. It is a library, so `need` cannot look for it.
need_libfaketime() {
  compgen -G '/usr/lib/*/faketime/libfaketime.so.1' >/dev/null || apt_install libfaketime ||
    die "Cannot find libfaketime. Install it (Debian: libfaketime) and run this again."
}

# Debian keeps PostgreSQL's programs off the PATH.
need_postgres() {
  compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || apt_install postgresql ||
    need initdb postgresql postgresql
}

# Debian's mysqld is MariaDB, so MySQL comes from conda-forge. The tests find it under .tools/.
need_mysql() {
  conda_install mysql-server || die "Cannot install MySQL. Install micromamba and run this again."
}

# run_java MODULE CLASS [ARGUMENT...]: builds the module, unless SKIP_BUILD is set, and replaces the shell with the class.
run_java() {
  local module=$1 options
  shift
  if [ -z "${SKIP_BUILD:-}" ]; then
    need_maven
    say "Building $module."
    mvn -q -B -pl "$module" -am compile dependency:build-classpath \
      -DincludeScope=runtime -Dmdep.outputFile=target/classpath >&2
  fi
  read -ra options <<<"${JAVA_OPTS:-}"
  exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" -Dstdout.encoding=UTF-8 "${options[@]}" \
    -cp "$ROOT/$module/target/classes:$(cat "$module/target/classpath")" "$@"
}
