"""`python -m tiptap_actors` is the `tiptap-actors` command."""

import sys

from tiptap_actors.cli import main

if __name__ == "__main__":
    sys.exit(main())
