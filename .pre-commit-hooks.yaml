- id: lemmata
  name: lemmata
  description: Audit what [tool.lemmata] in pyproject.toml lists
  entry: lemmata audit
  language: python
  # A change to any one file can break a claim in another, so the whole project is audited.
  pass_filenames: false
  # TeX can input a file of any type, and a deleted file is in no list.
  always_run: true
