"""Pretrained models on ONNX Runtime: their safetensors are converted once, without torch."""
