# Tries each recipe on a new release, and opens a pull request for those that pass. Those that fail
# show why in the job's summary. Copy it to .github/workflows/.
# It expects rocroot as a submodule at third_party/rocroot.
name: ROCm bump
on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:
    inputs:
      version:
        description: The release to try, in place of the repository's ROCM_NEXT variable
permissions:
  contents: write
  pull-requests: write
jobs:
  bump:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        recipe: [rocm/xla.yaml, rocm/llama-cpp.yaml]
    env:
      RECIPE: ${{ matrix.recipe }}
      VERSION: ${{ inputs.version || vars.ROCM_NEXT }}
    steps:
      # The bump runs the new release's compiler, so no token is left in the checkout.
      - uses: actions/checkout@v4
        with:
          submodules: true
          persist-credentials: false
      - id: bump
        uses: ./third_party/rocroot/ci/action
        with:
          command: bump
          recipe: ${{ matrix.recipe }}
          arguments: |
            --to=${{ env.VERSION }}
            --write
      - name: Open a pull request
        env:
          GH_TOKEN: ${{ github.token }}
          REPORT: ${{ steps.bump.outputs.report }}
        run: |
          branch="rocm-$VERSION-$(basename "$RECIPE" .yaml)"
          gh auth setup-git
          if git diff --quiet -- "$RECIPE" || git ls-remote --exit-code origin "$branch"; then exit 0; fi
          git switch -c "$branch"
          git -c user.name=github-actions -c user.email=github-actions@users.noreply.github.com \
            commit -m "Bump $RECIPE to ROCm $VERSION" -- "$RECIPE"
          git push origin "$branch"
          gh pr create --title "Bump $RECIPE to ROCm $VERSION" --body-file "$REPORT"
