"""The numbers in which networks are trained."""

import torch

HALVED = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
"""Whether the CPU has half precision, which is several times as fast if so, and several times as slow if not."""
PRECISION = torch.bfloat16 if HALVED else torch.float32
