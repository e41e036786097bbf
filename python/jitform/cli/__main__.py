import sys

from jitform.cli.main import main

sys.exit(main())
