- id: lazysql-lint
  name: lazysql lint
  description: Checks SQL migrations for data loss, locks and broken deploys. Needs lazysql on PATH.
  entry: lazysql lint
  language: system
  files: '(?i)\.p?sql$'
  # One process sees the files in order, and so knows the columns that earlier ones define.
  require_serial: true
