"""The ONNX Runtime engine: int8 products, and a beam that is only as wide as the model's doubt."""

import os

# ONNX Runtime reports its use to its makers, unless it finds this as it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
