#!/usr/bin/env bash
# Installs what is missing, builds regopt and runs it. Plain CMake works too.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

usage() {
  cat <<'END'
usage: ./build.sh [COMMAND]

  (none)            build build/bin/regopt and build/lib/RegOpt.so
  demo              explain a slow example kernel, and advise a fix
  test [ARG...]     run all tests, or the named ones; other arguments go to lit
  test-with VERSION [ARG...]
                    the same against another CUDA toolkit, such as 12.8
  sanitize [ARG...] the same under ASan and UBSan, in build-sanitize
  lint              run clang-format, clang-tidy and shellcheck
  package           write a relocatable tarball to the build folder

None of them needs a GPU. Each says what it is about to install.
BUILD_DIR names another build folder, and CMAKE_ARGS adds CMake options.
END
}

say() { printf 'build.sh: %s\n' "$*" >&2; }
have() { command -v "$1" >/dev/null; }
fail() {
  say "error: $*"
  exit 1
}

build_dir=$(realpath -m "${BUILD_DIR:-build}")
tools=$build_dir/tools
# The machine's own programs come first.
PATH=$PATH:/usr/local/cuda/bin:$tools/bin

build_packages=(cmake ninja-build g++ clang-22 lld-22 libclang-22-dev
  llvm-22-dev zlib1g-dev libzstd-dev)
test_packages=(llvm-22-tools libclang-rt-22-dev libgtest-dev libgmock-dev
  bear chromium clang-tidy-22 git jq make)
lint_packages=(clang-format-22 shellcheck)
# Clang's CUDA headers include one of cuRAND's.
cuda_packages=(cuda-nvcc-impl cuda-cudart-static cuda-driver-dev cuda-nvrtc-dev
  libcurand-dev)

install_debian_packages() {
  if ! have apt-get; then
    say "no apt-get here, so these are up to you: $*"
    return
  fi
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>&1) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  if ((EUID != 0)); then
    have sudo || fail "as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "installing with apt-get: ${missing[*]}"
  "${as_root[@]}" apt-get update -q || say "using the package lists at hand"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qy --no-install-recommends "${missing[@]}" ||
    fail "apt-get failed. Debian 12 has LLVM 22 in its security suite."
}

# install_conda_packages FOLDER PACKAGE... fails when the machine has no conda
# client. Debian 12 packages none, and its own CUDA toolkit is too old.
install_conda_packages() {
  local client verb=create folder=$1
  shift
  [[ -d $folder/conda-meta ]] && verb=install
  for client in micromamba mamba conda; do
    have "$client" || continue
    install_debian_packages ca-certificates
    say "installing from conda-forge into $folder: $*"
    "$client" "$verb" --yes --prefix "$folder" --override-channels \
      --channel conda-forge "$@" >&2
    return
  done
  return 1
}

install_cuda() {
  if ! have nvcc; then
    install_conda_packages "$tools" cuda-version=13.0 "${cuda_packages[@]}" ||
      fail "nvcc is not on PATH and could not be fetched. Put the bin folder of
  a CUDA toolkit (12.4 or later) on PATH, or install micromamba, mamba or conda
  so that this script can fetch one from conda-forge."
    install_conda_packages "$tools" cuda-version=13.0 cuda-cupti-dev ||
      say "going on without CUPTI, which only 'regopt tune' needs"
  fi

  have nvdisasm && have cuobjdump && return
  local version
  version=$(nvcc --version | sed -n 's/.*release \([0-9.]*\),.*/\1/p')
  install_conda_packages "$tools" "cuda-version=$version" cuda-nvdisasm \
    cuda-cuobjdump ||
    say "going on without nvdisasm and cuobjdump, which are part of a full CUDA
  toolkit. With micromamba, mamba or conda on PATH this script fetches them.
  Reports will lack the figures for regions, and some tests will be skipped."
}

# configure [CMAKE_OPTION...]. A folder set up by hand keeps its tools.
configure() {
  local first=() extra
  read -ra extra <<<"${CMAKE_ARGS:-}"
  if [[ ! -f $build_dir/CMakeCache.txt ]]; then
    have ninja && first+=(-G Ninja)
    have clang++-22 &&
      first+=(-DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22)
    have clang++-22 && have ld.lld-22 &&
      first+=(-DCMAKE_{EXE,MODULE,SHARED}_LINKER_FLAGS=-fuse-ld=lld-22)
  fi
  cmake -S . -B "$build_dir" --log-level=WARNING "${first[@]}" "$@" "${extra[@]}"
}

compile() { cmake --build "$build_dir" --parallel "$(nproc)" "$@"; }

build_product() {
  install_debian_packages "${build_packages[@]}"
  install_cuda
  configure -DREGOPT_TESTS=OFF
  compile "$@"
}

# build_tests [CMAKE_OPTION...]
build_tests() {
  install_debian_packages "${build_packages[@]}" "${test_packages[@]}"
  install_cuda
  # Debian's are too old to show how today's treat nvcc.
  [[ -x $build_dir/caches/bin/sccache ]] ||
    install_conda_packages "$build_dir/caches" 'ccache>=4.14' 'sccache>=0.11' ||
    say "going on without current ccache and sccache; their tests may be skipped"
  configure -DREGOPT_TESTS=ON "$@"
  compile
}

# test_with VERSION [ARG...]. regopt itself is built as always.
test_with() {
  [[ $1 =~ ^[0-9]+\.[0-9]+$ ]] || fail "'$1' is not a version such as 12.8"
  local toolkit=$build_dir/cuda-$1
  [[ -x $toolkit/bin/nvcc ]] ||
    install_conda_packages "$toolkit" "cuda-version=$1" "${cuda_packages[@]}" \
      cuda-nvdisasm cuda-cuobjdump ||
    fail "cannot fetch CUDA $1; that takes micromamba, mamba or conda"
  build_tests
  PATH=$toolkit/bin:$PATH "$build_dir/bin/regopt-lit" "${@:2}"
}

demo() {
  build_product --target regopt
  local words=(explain docs/examples/histogram.cu -- -O3 -arch=sm_90)
  printf '\n$ regopt %s\n' "${words[*]}"
  "$build_dir/bin/regopt" "${words[@]}"
}

sanitize() {
  build_dir=$build_dir-sanitize
  local flags="-fsanitize=address,undefined -fno-sanitize=vptr"
  build_tests -DCMAKE_BUILD_TYPE=Sanitize \
    -DCMAKE_CXX_FLAGS="$flags -fno-sanitize-recover=all -gline-tables-only"
  "$build_dir/bin/regopt-lit" "$@"
}

lint() {
  install_debian_packages "${lint_packages[@]}"
  # clang-tidy reads the precompiled headers, and loads a plugin.
  build_tests
  local status=0
  say "clang-format"
  find lib tool test docs -name Inputs -prune -o \( -name '*.cpp' -o -name '*.h' \) \
    -exec clang-format-22 --dry-run --Werror {} + || status=1
  say "shellcheck"
  find lib tool test docs -name '*.sh' -print0 |
    xargs -0 shellcheck build.sh .ci/run test/regopt-lit.in \
      test/random/Inputs/faulty/regopt || status=1
  say "clang-tidy"
  run-clang-tidy-22 -p "$build_dir" -j "$(nproc)" -quiet -hide-progress \
    -load "$build_dir/lib/libRegOptOwnCodeOnly.so" '\.cpp$' || status=1
  return $status
}

command=${1:-build}
shift $(($# > 0))
case $command,$# in
build,0) build_product ;;
demo,0) demo ;;
test,*)
  build_tests
  "$build_dir/bin/regopt-lit" "$@"
  ;;
test-with,[1-9]*) test_with "$@" ;;
sanitize,*) sanitize "$@" ;;
lint,0) lint ;;
package,0) build_product --target package ;;
help,* | -h,* | --help,*) usage ;;
*)
  usage >&2
  exit 2
  ;;
esac
