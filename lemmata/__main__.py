import os
import sys

# `python -m` looks in the working folder first, where a download's numpy.py would be run.
if not sys.flags.safe_path and os.path.dirname(os.path.dirname(__file__)) != sys.path[0]:
    del sys.path[0]

from .cli import main

sys.exit(main())
