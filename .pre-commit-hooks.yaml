- id: uah-secrets
  name: uah secrets
  description: Scans what is about to be committed for secrets.
  entry: uah gate check secrets --staged
  language: golang
  pass_filenames: false
