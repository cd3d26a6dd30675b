name: repro-matrix check
description: Runs a corpus of reproducers, fails on any surprise, and puts the table in the job's summary.

inputs:
  arguments:
    description: Options of `repro-matrix check`, quoted as in a shell.
    default: ""
  working-directory:
    description: The folder with matrix.yaml and repros/.
    default: .

runs:
  using: composite
  steps:
    - name: Install the harness
      shell: bash
      run: |
        command -v eu-stack >/dev/null || { sudo apt-get update -qq && sudo apt-get install -y -qq elfutils; }
        python3 -m venv "$RUNNER_TEMP/repro-matrix"
        "$RUNNER_TEMP/repro-matrix/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    - name: Check the corpus
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ARGUMENTS: ${{ inputs.arguments }}
      run: |
        mapfile -d '' words < <(printf '%s' "$ARGUMENTS" | xargs -r printf '%s\0')
        "$RUNNER_TEMP/repro-matrix/bin/repro-matrix" check --summary "$GITHUB_STEP_SUMMARY" "${words[@]}"
