"""Each format is a pure function of one record; `formats.py` lists them."""
