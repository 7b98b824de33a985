"""One training loop for LoRA, full fine-tuning and models from scratch."""

import os

# torch reads these as it loads. Threads that spin for long make it ten times slower while another program has a core.
os.environ.setdefault("GOMP_SPINCOUNT", "3000")
# It compiles kernels for each shape of batch, and few shapes come twice. Keeping them all takes gigabytes.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "128")
os.environ.setdefault("LRU_CACHE_CAPACITY", "128")
