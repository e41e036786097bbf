"""What `tools/dev bench` runs."""

import os

# Each library reads these once, as it loads. With no cache, every build of a program is cold.
os.environ.update(POLARS_MAX_THREADS="1", JITFORM_CACHE_DIR="off", JITFORM_CACHE_MAX_MEMORY="0")

if __name__ == "__main__":
    from compare.command import main

    main()
