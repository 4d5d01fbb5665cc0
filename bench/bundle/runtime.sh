# shellcheck shell=bash
# How to start the programs of the bundle at $root. They find its libraries by their own search
# path, so nothing here is exported to the machine's programs.

# Prints the folder that holds cuBLAS, or nothing if the loader finds it unaided or there is none.
find_cublas() {
  [[ $(<"$root/BUILD") =~ CUDA:\ ([0-9]+) ]] || return 0
  local major=${BASH_REMATCH[1]} folder folders
  local name=libcublas.so.$major
  IFS=: read -ra folders <<<"${LD_LIBRARY_PATH:-}"
  for folder in "${folders[@]}"; do
    if [[ -e $folder/$name ]]; then return; fi
  done
  if [[ $(PATH=$PATH:/sbin:/usr/sbin ldconfig -p 2>/dev/null) == *"$name "* ]]; then return; fi

  # Then in a toolkit, or in the wheels that PyTorch brings.
  mapfile -t folders < <("${REEL_PYTHON:-python3}" -c 'import sys; print(*sys.path, sep="\n")' \
    </dev/null 2>/dev/null)
  for folder in "${CUDA_HOME:-/usr/local/cuda}/lib64" /usr/local/cuda-"$major"*/lib64 \
    "${folders[@]/%//nvidia/cu$major/lib}" "${folders[@]/%//nvidia/cublas/lib}"; do
    if [[ -e $folder/$name ]]; then
      echo "$folder"
      return
    fi
  done
}

has_glibc() {
  local needed found
  read -r needed <"$root/lib/glibc/version"
  found=$(getconf GNU_LIBC_VERSION 2>/dev/null) || return 1
  [[ $found =~ ^glibc\ 2\.([0-9]+) ]] && ((BASH_REMATCH[1] >= ${needed#2.}))
}

# A program is started as: env "${environment[@]}" "${loader[@]}" "$root/libexec/NAME"
export REEL_CUBLAS_DIR=${REEL_CUBLAS_DIR-$(find_cublas)}
search=${REEL_CUBLAS_DIR:+$REEL_CUBLAS_DIR:}${LD_LIBRARY_PATH:-}
search=${search%:}
environment=("REEL_SOURCE_DIR=$root" "REEL_PROGRAM=$root/bin/reel")
if [[ $REEL_CUBLAS_DIR ]]; then environment+=("LD_LIBRARY_PATH=$search"); fi

# The machine's own glibc is the one that its driver and tools are known to work with.
loader=()
if ! has_glibc; then
  loader=("$root"/lib/glibc/ld-linux* --library-path "$root/lib/glibc${search:+:$search}")
  environment+=("GCONV_PATH=$root/lib/glibc/gconv")
fi
