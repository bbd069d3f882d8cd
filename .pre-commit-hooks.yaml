- id: ladder-audit
  name: ladder-audit
  description: Audit a ladder's log. Give its path, and any options, in `args`.
  entry: ladder-audit audit
  language: python
  pass_filenames: false
  always_run: true
