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
    - shell: bash
      # Inputs go through the environment, so that none is read as shell code.
      env:
        AEM_PATH: ${{ inputs.path }}
        AEM_EFFORT: ${{ inputs.effort }}
        AEM_DENY: ${{ inputs.deny-warnings == 'true' && 'warnings' || '' }}
      run: >-
        "$GITHUB_ACTION_PATH/aem-check" --format github
        ${AEM_EFFORT:+--effort "$AEM_EFFORT"} ${AEM_DENY:+--deny "$AEM_DENY"} -- "$AEM_PATH"
