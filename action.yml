name: nyx-dyn
description: Fail a pull request on a new injection flaw that was proved by running the code.
branding:
  icon: shield
  color: purple

inputs:
  working-directory:
    description: The folder to run in.
    default: .
  config:
    description: The manifest, if it is not nyx-dyn.json.
    default: ""
  since:
    description: >-
      The ref to compare with. "auto" is the base of a pull request or merge queue, and nothing on
      other events. An empty value makes every finding new.
    default: auto
  baseline:
    description: A JSON report whose findings do not fail the run.
    default: ""
  shard:
    description: I/N, to run one part of the targets in a matrix.
    default: ""
  sandbox:
    description: >-
      auto, namespaces or landlock. Where user namespaces are blocked, the first two run nyx-dyn
      through the runner's sudo, if that needs no password. landlock never does.
    default: auto
  allow-inconclusive:
    description: Whether to pass although a target could not be exercised, or there is a new gap.
    default: "false"

outputs:
  status:
    description: The exit status. 0 is a pass, 1 a new finding, 2 a fault, 3 something untested.
    value: ${{ steps.gate.outputs.status }}
  sarif:
    description: The SARIF file, or empty if nothing was run.
    value: ${{ steps.gate.outputs.sarif }}
  reports:
    description: A folder with the report in each format, and the findings' bundles.
    value: ${{ steps.gate.outputs.reports }}

runs:
  using: composite
  steps:
    - name: Build nyx-dyn
      shell: bash
      run: |
        make -C "$GITHUB_ACTION_PATH" packages
        make -C "$GITHUB_ACTION_PATH" -s -j"$(nproc)" BUILD=build
    - name: Run nyx-dyn
      id: gate
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_SANDBOX: ${{ inputs.sandbox }}
        INPUT_ALLOW_INCONCLUSIVE: ${{ inputs.allow-inconclusive }}
        MERGE_QUEUE_BASE: ${{ github.event.merge_group.base_sha }}
      run: bash "$GITHUB_ACTION_PATH/packaging/action/gate.sh"
