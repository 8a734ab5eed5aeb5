name: tddbot probe
description: Run a tddbot server's held-out tests on a pull request, in a sandbox with no network.

inputs:
  job:
    description: The id that the App gave the job.
    required: true
  server:
    description: The server's public URL.
    required: true
  token:
    description: Reads the repository and its submodules. It never enters the sandbox.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    # The supervisor knows a probe job by its id.
    - name: Run the probes
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/../check/run"
      env:
        TDDBOT_JOB: ${{ inputs.job }}
        TDDBOT_SERVER: ${{ inputs.server }}
        TDDBOT_TOKEN: ${{ inputs.token }}
