# Read by bash before a repro's commands. It notes each status that stands for a crash or for a missing command, even
# in the middle of a pipe. The redirection keeps it out of a script's `set -x`.
__repro_matrix_note() {
  local status
  for status; do
    if ((status >= 126)); then echo "$status" >>"${BASH_SOURCE[0]%/*}/steps"; fi
  done
}
set -o functrace
trap '{ __repro_matrix_note "${PIPESTATUS[@]}"; } 2>/dev/null' DEBUG EXIT
