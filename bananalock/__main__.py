import sys

from bananalock.cli.main import main

if __name__ == "__main__":  # the camera process imports this module too
    sys.exit(main())
