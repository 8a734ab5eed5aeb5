name: tddbot agent
description: Run a coding agent for one phase in a sandbox, and give its patch to a tddbot server.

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
    # The supervisor knows an agent job by its id. Keys come from the `env` of the step that uses this action.
    - name: Run the agent
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/../check/run"
      env:
        TDDBOT_JOB: ${{ inputs.job }}
        TDDBOT_SERVER: ${{ inputs.server }}
        TDDBOT_TOKEN: ${{ inputs.token }}
