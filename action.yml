name: lazysql lint
description: Checks SQL migrations for data loss, locks and broken deploys, and annotates the pull request.

inputs:
  paths:
    description: Files and folders, one a line.
    required: true
  dialect:
    description: postgres, mysql, mssql or sqlite. Without it, the one in .lazy-sql.toml.
    default: ""
  sarif-file:
    description: Where to write a SARIF report as well.
    default: ""

runs:
  using: composite
  steps:
    - name: Build lazysql, unless it is installed
      shell: bash
      run: |
        if ! command -v lazysql; then
          cargo install --locked --path "$GITHUB_ACTION_PATH/lazysql-cli" --root "$RUNNER_TEMP/lazysql"
          echo "$RUNNER_TEMP/lazysql/bin" >>"$GITHUB_PATH"
        fi
    - name: Lint
      shell: bash
      # Inputs arrive as variables, so that the shell never reads them as code.
      env:
        PATHS: ${{ inputs.paths }}
        DIALECT: ${{ inputs.dialect }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        arguments=(${DIALECT:+"--dialect=$DIALECT"} --)
        while IFS= read -r path; do
          if [[ -n $path ]]; then arguments+=("$path"); fi
        done <<<"$PATHS"
        if [[ -n $SARIF_FILE ]]; then
          lazysql lint --format sarif "${arguments[@]}" </dev/null >"$SARIF_FILE" || (($? == 1))
        fi
        lazysql lint --format github "${arguments[@]}" </dev/null
