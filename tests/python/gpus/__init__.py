"""Programs for NVIDIA and AMD GPUs. The drivers that they run on are in tests/gpu."""
