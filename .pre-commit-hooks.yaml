- id: aem-check
  name: aem-check
  description: Find unreachable goals, traps and softlocks in PDDL story worlds
  entry: editors/ci/aem-check --format concise
  language: script
  files: (\.(pddl|hddl|story|plan)|aem\.toml|aem-baseline\.json)$
  # A changed domain affects problems that have not changed.
  pass_filenames: false
  # pre-commit matches no deleted file against `files`, and deleting one can break a world.
  always_run: true
