# A change in one file can break another, and so can its removal, which matches no `files` pattern.
# So each hook always checks the whole repository. `args` replaces the path.
- id: syncd-lint
  name: syncd lint
  description: Find mistakes in ExternalSecrets, stores and generators. Builds syncd with Go.
  language: golang
  entry: syncd lint
  args: [.]
  pass_filenames: false
  always_run: true

- id: syncd-lint-system
  name: syncd lint
  description: Find mistakes in ExternalSecrets, stores and generators, with the syncd on PATH.
  language: system
  entry: syncd lint
  args: [.]
  pass_filenames: false
  always_run: true
