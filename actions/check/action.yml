name: tddbot check
description: Test a pull request in a sandbox, for a tddbot server or, on `pull_request`, with none.

inputs:
  job:
    description: The id that the App gave the job. Not used on `pull_request`.
    required: false
  server:
    description: The server's public URL. Not used on `pull_request`.
    required: false
  token:
    description: Reads the repository and its submodules. It never enters the sandbox.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - name: Judge the pull request
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/run"
      env:
        TDDBOT_JOB: ${{ inputs.job }}
        TDDBOT_SERVER: ${{ inputs.server }}
        TDDBOT_TOKEN: ${{ inputs.token }}
