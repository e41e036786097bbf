import sys

from jitform._cli.main import main

sys.exit(main())
