"""Pictures to scene graphs and vectors, on ONNX Runtime."""
