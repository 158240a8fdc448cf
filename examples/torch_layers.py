"""PyTorch's layers against the reference vectors, in each floating-point type."""

import torch
from torch.nn import functional as F

from exactperc.testing import conform


def layers(dtype):
    def tensor(values):
        return torch.tensor(values, dtype=dtype)

    return {
        "softmax": lambda x: tensor(x).softmax(0),
        "layer-norm": lambda x, eps: F.layer_norm(tensor(x), [len(x)], eps=eps),
        "cross-entropy": lambda logits, label: F.cross_entropy(tensor(logits), torch.tensor(label)),
        "gelu": lambda x: F.gelu(tensor(x)),
    }


for dtype in torch.float64, torch.float32, torch.float16, torch.bfloat16:
    for suite, function in layers(dtype).items():
        print(conform(suite, function, dtype=dtype), end="\n\n")
