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
  credentials:
    description: The value of ROCROOT_CREDENTIALS, for a private mirror. Pass a secret
    default: ""
  cache-private:
    description: Save the cache even if a download may have needed credentials. A fork's pull request can read it
    default: "false"
outputs:
  report:
    description: The path of the report in Markdown, cut to fit the body of a pull request
    value: ${{ steps.run.outputs.report }}
runs:
  using: composite
  steps:
    # These two contexts can be read only in `env`, not in `run`.
    - id: download
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
      run: '"$GITHUB_ACTION_PATH/run" download'

    # With no download to be had, the program is built, and cached by its source and the system.
    - id: key
      if: steps.download.outputs.done != 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/run" key'
    - id: program
      if: steps.download.outputs.done != 'true'
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/rocroot-program
        key: rocroot-program-${{ steps.key.outputs.program }}
    - if: steps.download.outputs.done != 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/run" install'
    - if: steps.download.outputs.done != 'true' && steps.program.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/rocroot-program
        key: rocroot-program-${{ steps.key.outputs.program }}

    # A saved cache cannot be changed, so its key ends in a digest of what it holds. Every recipe falls
    # back on the others' caches, since they often pin the same tarball.
    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/rocroot-cache
        key: rocroot-downloads-${{ hashFiles(inputs.recipe) }}-
        restore-keys: rocroot-downloads-
    - id: run
      shell: bash
      env:
        COMMAND: ${{ inputs.command }}
        RECIPE: ${{ inputs.recipe }}
        ARGUMENTS: ${{ inputs.arguments }}
        CACHE_PRIVATE: ${{ inputs.cache-private }}
        ROCROOT_CREDENTIALS: ${{ inputs.credentials || env.ROCROOT_CREDENTIALS }}
      run: '"$GITHUB_ACTION_PATH/run" rocroot'
    # actions/cache saves only after a job that succeeds, and a failed check is when the job is run again.
    - if: >-
        !cancelled() && steps.run.outputs.cache != '' &&
        !endsWith(steps.cache.outputs.cache-matched-key, steps.run.outputs.cache)
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/rocroot-cache
        key: ${{ steps.cache.outputs.cache-primary-key }}${{ steps.run.outputs.cache }}
