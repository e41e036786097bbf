"""jitform beside its peers, as ratios taken in one run. docs/performance.md has the method."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILT = Path(os.environ.get("JITFORM_BUILD_DIR", ROOT / "build")) / "bench"

# Each library reads these once, as it loads. With no cache, every build of a program is cold.
os.environ.update(POLARS_MAX_THREADS="1", JITFORM_CACHE_DIR="off", JITFORM_CACHE_MAX_MEMORY="0")
