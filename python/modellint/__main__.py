"""`python -m modellint` becomes the program."""

import os
import sys

from ._program import Error, find_program

if __name__ == "__main__":
    try:
        os.execv(find_program(), ["modellint", *sys.argv[1:]])
    except (Error, OSError) as error:
        print(f"modellint: {error}", file=sys.stderr)
        sys.exit(2)
