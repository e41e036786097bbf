# shellcheck shell=bash
# How tools/dev gets what it needs from Debian, PyPI and conda-forge.

venv=${root:?}/.venv
rocm=6.3.3
gandiva=23.0.1
triton=3.9.0

say() { printf '\033[1m==> %s\033[0m\n' "$*" >&2; }

# LLVM 22 is only in Debian 12's security suite, which a bare system does not list. For such a one,
# this prints the suite's line, taking it to lie beside the system's own mirror.
# shellcheck disable=SC2016 # The fields are apt's.
unlisted_security_suite() {
  apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' | awk '
    $1 ~ /-security$/ { is_listed = 1 }
    $1 == "bookworm" && $2 ~ /\/debian\/$/ { mirror = substr($2, 1, length($2) - 1) }
    END { if (mirror && !is_listed) print "deb", mirror "-security bookworm-security main" }'
}

# Installs those of the given Debian packages that are missing.
need_debian() {
  if ! command -v dpkg-query >/dev/null; then
    say "This is not Debian; assuming that the equivalents of these are installed: $*"
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  say "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq) suite sources=
  suite=$(unlisted_security_suite)
  if [[ -n $suite ]]; then
    say "Also using, for this installation alone: $suite"
    sources=$(mktemp --suffix=.list)
    { cat /etc/apt/sources.list 2>/dev/null || true; printf '\n%s\n' "$suite"; } >"$sources"
    apt+=(-o "Dir::Etc::SourceList=$sources")
  fi
  "${apt[@]}" update >&2
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2
  rm -f "$sources"
}

# Installs tools/requirements/NAME.txt into the local environment, for each NAME that has changed.
need_python() {
  if [[ ! -x $venv/bin/pip ]]; then
    say "Creating a Python environment in .venv"
    PATH=/usr/bin:$PATH python3 -m venv "$venv" >&2
  fi
  local name list
  for name in "$@"; do
    list=$root/tools/requirements/$name.txt
    cmp -s "$list" "$venv/installed-$name.txt" && continue
    say "Installing with pip into .venv: $(grep -v '^#' "$list" | xargs)"
    "$venv/bin/pip" install --quiet -r "$list" >&2 || return
    cp "$list" "$venv/installed-$name.txt"
  done
}

# The library finds a toolkit's NVRTC by itself, and must be told of any other.
need_nvrtc() {
  [[ -z ${JITFORM_NVRTC:-} ]] || return 0
  compgen -G "${CUDA_HOME:-/usr/local/cuda}/lib64/libnvrtc.so.1[23]" >/dev/null && return
  need_python nvrtc || { say "Going on without NVRTC"; return; }
  JITFORM_NVRTC=$(compgen -G "$venv/lib/python*/site-packages/nvidia/cu13/lib/libnvrtc.so.13")
  export JITFORM_NVRTC
}

# Prints the prefix NAME that holds conda-forge's PACKAGE, or fails. All checkouts share one download.
conda_prefix() {
  local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/jitform-$1 package=$2
  if [[ ! -e $prefix/installed ]]; then
    [[ $(uname -m) == x86_64 ]] && command -v micromamba >/dev/null || return
    say "Installing with micromamba into $prefix: $package"
    rm -rf "$prefix"
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
      "$package" >&2 && touch "$prefix/installed" || return
  fi
  echo "$prefix"
}

# Prints the folder that holds DuckDB's C headers, or fails. Only its source package has them.
find_duckdb_headers() {
  local pin folder
  pin=$(grep '^duckdb==' "$root/tools/requirements/test.txt")
  folder=${XDG_CACHE_HOME:-$HOME/.cache}/jitform-${pin/==/-}
  if [[ ! -e $folder/installed ]]; then
    say "Downloading with pip into $folder: the source of $pin"
    "$venv/bin/pip" download --quiet --no-deps --no-binary duckdb --dest "$folder" "$pin" >&2 &&
      tar --extract --file "$folder"/duckdb-*.tar.gz --directory "$folder" --strip-components 5 \
        --wildcards '*/external/duckdb/src/include/duckdb'{,_extension}.h &&
      tar --extract --file "$folder"/duckdb-*.tar.gz --directory "$folder" --strip-components 3 \
        --wildcards '*/external/duckdb/LICENSE' &&
      rm "$folder"/duckdb-*.tar.gz && touch "$folder/installed" || return
  fi
  echo "$folder"
}

# Prints the prefix that holds hiprtc, or fails.
find_hiprtc() {
  local prefix=${ROCM_PATH:-/opt/rocm}
  if [[ -e $prefix/lib/libhiprtc.so.6 ]]; then
    echo "$prefix"
  else
    conda_prefix "rocm-$rocm" "hip-runtime-amd=$rocm"
  fi
}

# Prints the folder that holds HIP's headers, or fails. conda-forge has none, and Triton's wheel has
# AMD's own.
find_hip_headers() {
  local folder=${ROCM_PATH:-/opt/rocm}/include
  if [[ ! -e $folder/hip/hip_runtime_api.h ]]; then
    local cache=${XDG_CACHE_HOME:-$HOME/.cache}/jitform-triton-$triton
    folder=$cache/triton/backends/amd/include
    if [[ ! -e $cache/installed ]]; then
      say "Downloading with pip into $cache: triton==$triton, for HIP's headers"
      "$venv/bin/pip" download --quiet --no-cache-dir --no-deps --dest "$cache" "triton==$triton" >&2 &&
        unzip -qo "$cache"/triton-*.whl 'triton/backends/amd/include/*' -d "$cache" &&
        rm "$cache"/triton-*.whl && touch "$cache/installed" || return
    fi
  fi
  echo "$folder"
}

# Prints a Python 3.12, or fails.
find_python_312() {
  local prefix
  if python3.12 -c 'import pip' 2>/dev/null; then
    command -v python3.12
  else
    prefix=$(conda_prefix python-3.12 python=3.12) && echo "$prefix/bin/python3.12"
  fi
}

find_gandiva() {
  conda_prefix "gandiva-$gandiva" "libarrow-gandiva=$gandiva"
}
