name: modellint
description: Check TensorFlow SavedModels, checkpoints, graphs and TFLite converter flags, without TensorFlow.
branding:
  icon: check-circle
  color: orange

inputs:
  command:
    description: "`check`, `diff` or `merge`."
    default: check
  args:
    description: Paths and options. Quotes group words, and nothing is expanded.
    default: ''
  sarif:
    description: Also write a SARIF report to this file.
    default: ''
  summary:
    description: Whether to write the findings to the job's summary page.
    default: 'true'
  program:
    description: A modellint that is already installed. Without it, the action builds one and caches it.
    default: ''

outputs:
  exit-status:
    description: 0 if the models passed, 1 for findings, 2 if modellint could not do what was asked.
    value: ${{ steps.run.outputs.exit-status }}

runs:
  using: composite
  steps:
    - id: key
      if: inputs.program == ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" key'

    # Restoring and saving are separate steps, because the combined action saves nothing when a job fails.
    - id: restore
      if: inputs.program == ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/modellint-program
        key: ${{ steps.key.outputs.key }}

    - if: inputs.program == ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" install'

    - if: inputs.program == '' && steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/modellint-program
        key: ${{ steps.key.outputs.key }}

    - id: run
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" run'
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_SARIF: ${{ inputs.sarif }}
        INPUT_SUMMARY: ${{ inputs.summary }}
        INPUT_PROGRAM: ${{ inputs.program }}
