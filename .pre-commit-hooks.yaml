- id: lemmata
  name: lemmata
  description: Audit what [tool.lemmata] in pyproject.toml lists
  entry: lemmata audit
  language: python
  # A change to any one file can break a claim in another, so the whole project is audited.
  pass_filenames: false
  files: \.(py|tex|sty|md|ipynb|toml|json)$
