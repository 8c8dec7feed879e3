# This action has not yet been run on GitHub. Its steps are run by a test, and actionlint checks a workflow that uses it.
name: uah gate check
description: Installs uah and runs its gates on a change. Not yet run on GitHub.
inputs:
  version:
    description: The release to download, such as v1.2.3. Without one, uah is built from this action's own source, which needs Go.
    default: ""
  from:
    description: The https:// or file:// address of a folder that holds that release's files. The default is the release on GitHub.
    default: ""
  sha256:
    description: The SHA-256 of that release's SHA256SUMS file. With it, a release that was replaced is refused.
    default: ""
  check:
    description: Whether to run the gates. With false, uah is only put on the PATH.
    default: "true"
  base:
    description: The commit whose rules judge the change. The default is a pull request's base branch.
    default: ""
  goal:
    description: A goal file to hold the change to.
    default: ""
  accept-rules:
    description: Whether to accept the change's own rules.
    default: "false"
  accept-tests:
    description: Whether to accept the tests that the change drops.
    default: "false"
runs:
  using: composite
  steps:
    - name: Install uah
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/cmd/internal/dist/action.sh" install
      env:
        INPUT_VERSION: ${{ inputs.version }}
        INPUT_FROM: ${{ inputs.from }}
        INPUT_SHA256: ${{ inputs.sha256 }}
    - name: Run the gates
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/cmd/internal/dist/action.sh" check
      env:
        INPUT_CHECK: ${{ inputs.check }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_GOAL: ${{ inputs.goal }}
        INPUT_ACCEPT_RULES: ${{ inputs.accept-rules }}
        INPUT_ACCEPT_TESTS: ${{ inputs.accept-tests }}
