name: rocroot
description: Builds, audits or bumps a ROCm recipe, with findings as annotations and a job summary
inputs:
  recipe:
    description: The recipe's path
    required: true
  command:
    description: build, audit or bump
    default: build
  arguments:
    description: More arguments for rocroot, one on each line
    default: ""
outputs:
  report:
    description: The path of the report, in Markdown
    value: ${{ steps.run.outputs.report }}
runs:
  using: composite
  steps:
    # The key names the program's source and the system it is built for.
    - id: key
      shell: bash
      run: '"$GITHUB_ACTION_PATH/run" key'
    - uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/rocroot-program
        key: rocroot-program-${{ steps.key.outputs.program }}
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/run" install'
    # Every recipe restores from the others, since they often pin the same tarball.
    - uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/rocroot-cache
        key: rocroot-cache-${{ hashFiles(inputs.recipe) }}
        restore-keys: rocroot-cache-
    - id: run
      shell: bash
      env:
        COMMAND: ${{ inputs.command }}
        RECIPE: ${{ inputs.recipe }}
        ARGUMENTS: ${{ inputs.arguments }}
      run: '"$GITHUB_ACTION_PATH/run" rocroot'
