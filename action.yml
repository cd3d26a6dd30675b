name: repro-matrix check
description: Runs a corpus of reproducers or a suite of tests, fails on any surprise, and writes the job's summary.

inputs:
  arguments:
    description: Options of `repro-matrix check`, quoted as in a shell.
    default: ""
  working-directory:
    description: The folder with matrix.yaml and repros/.
    default: .
  open-issue:
    description: >-
      If true, a new failure opens an issue in this repository, with the summary as its text. That takes --baseline
      among the arguments, and the permission `issues: write`.
    default: "false"

runs:
  using: composite
  steps:
    - name: Install the harness
      shell: bash
      run: |
        command -v eu-stack >/dev/null || { sudo apt-get update -qq && sudo apt-get install -y -qq elfutils; }
        python3 -m venv "$RUNNER_TEMP/repro-matrix"
        "$RUNNER_TEMP/repro-matrix/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    - name: Check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ARGUMENTS: ${{ inputs.arguments }}
      run: |
        summary="$RUNNER_TEMP/repro-matrix.md"
        : > "$summary"
        trap 'cat "$summary" >> "$GITHUB_STEP_SUMMARY"' EXIT
        mapfile -d '' words < <(printf '%s' "$ARGUMENTS" | xargs -r printf '%s\0')
        "$RUNNER_TEMP/repro-matrix/bin/repro-matrix" check --summary "$summary" "${words[@]}"
    # A step of its own, so that no code from a wheel runs beside the token.
    - name: Open an issue
      if: ${{ failure() && inputs.open-issue == 'true' }}
      shell: bash
      env:
        GH_TOKEN: ${{ github.token }}
      run: |
        summary="$RUNNER_TEMP/repro-matrix.md"
        title=$(sed -n '1s/^# \([0-9,]* new failure.*\)\.$/\1/p' "$summary")
        [ -n "$title" ] || exit 0
        {
          sed '/^<details><summary>Bug report/,$d' "$summary" | head -c 60000
          printf '\n\nThe bug reports are in the summary of %s\n' "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID"
        } | gh issue create --repo "$GITHUB_REPOSITORY" --title "$GITHUB_WORKFLOW: $title" --body-file -
