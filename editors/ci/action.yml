name: aem
description: Find unreachable goals, traps and softlocks in PDDL story worlds. Fails too if a world is not settled
inputs:
  path:
    description: The folder or file to check
    default: .
  effort:
    description: Multiplies the budget for each world, in place of `effort` in aem.toml
    default: ""
  deny-warnings:
    description: Fail on warnings too
    default: "false"
runs:
  using: composite
  steps:
    - id: sources
      shell: bash
      # With no key, a program is installed already and nothing is built.
      run: |
        command -v aem-check && exit
        cd "$GITHUB_ACTION_PATH/../.."
        digest="$(find Cargo.* analysis models server -type f | sort | git hash-object --stdin-paths | git hash-object --stdin)"
        echo "key=aem-$RUNNER_OS-$RUNNER_ARCH-${ImageOS:-}-$digest" >> "$GITHUB_OUTPUT"
        echo "$RUNNER_TEMP/aem" >> "$GITHUB_PATH"
    - id: cache
      if: steps.sources.outputs.key
      uses: actions/cache/restore@v4
      with:
        key: ${{ steps.sources.outputs.key }}
        path: ${{ runner.temp }}/aem
    - if: steps.sources.outputs.key && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH/../.."
        cargo build --quiet --release --locked --target-dir target --bin aem-check
        mkdir -p "$RUNNER_TEMP/aem"
        cp target/release/aem-check "$RUNNER_TEMP/aem"
    # Saved here and not at the end of the job, which a finding would fail.
    - if: steps.sources.outputs.key && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        key: ${{ steps.sources.outputs.key }}
        path: ${{ runner.temp }}/aem
    - shell: bash
      # Inputs go through the environment, so that none is read as shell code.
      env:
        AEM_PATH: ${{ inputs.path }}
        AEM_EFFORT: ${{ inputs.effort }}
        AEM_DENY: ${{ inputs.deny-warnings == 'true' && 'warnings' || '' }}
      run: >-
        aem-check --format github --summary "$GITHUB_STEP_SUMMARY"
        ${AEM_EFFORT:+--effort "$AEM_EFFORT"} ${AEM_DENY:+--deny "$AEM_DENY"} -- "$AEM_PATH"
