- id: sluice-scan
  name: sluice secret scan
  description: Blocks a commit that adds a secret. Needs sluice on PATH.
  entry: sluice scan --staged
  language: system
  pass_filenames: false
  always_run: true
  verbose: true
