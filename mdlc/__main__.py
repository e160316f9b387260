"""`python -m mdlc`."""

from mdlc.cli import main

if __name__ == "__main__":
    main()
