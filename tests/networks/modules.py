"""PyTorch modules as people write them, each with the shape of its input."""

import math

import torch
from torch import nn
from torch.nn import functional as F


class Written(nn.Module):
    def __init__(self, forward, **parts):
        super().__init__()
        self.function = forward
        for name, part in parts.items():
            setattr(self, name, part)

    def forward(self, x):
        return self.function(self, x)


def mlp(*units, width=4):
    hidden = [part for unit in units for part in (nn.Linear(width, width), unit)]
    return nn.Sequential(*hidden, nn.Linear(width, 3))


def encoder(**options):
    return nn.TransformerEncoderLayer(4, 2, 6, dropout=0.0, **options)


def causal_attention(m, x):
    q, k, v = (part.view(2, 3, 2, 2).transpose(1, 2) for part in m.qkv(x).split(4, dim=2))
    scores = (q @ k.transpose(-2, -1)) / math.sqrt(2)
    scores = scores.masked_fill(torch.ones(3, 3).tril() == 0, -math.inf)
    return (scores.softmax(-1) @ v).transpose(1, 2).contiguous().view(2, 3, 4)


def in_place(m, x):
    h = m.a(x)
    view = h.t()
    h += x
    view.mul_(2)
    return F.relu(h, inplace=True) + view.t()


def own_norm(m, x):
    h = m.a(x)
    return (h - h.mean(-1, keepdim=True)) / (h.std(-1, keepdim=True) + 1e-5) + h.var(0)


def linear():
    return nn.Linear(4, 4)


MODULES = {
    "smooth": (lambda: mlp(nn.Tanh(), nn.Sigmoid(), nn.SiLU(), nn.Softplus(2)), (3, 4)),
    "gelu": (lambda: mlp(nn.GELU(), nn.GELU("tanh"), nn.LogSigmoid()), (3, 4)),
    "kinked": (lambda: mlp(nn.LeakyReLU(0.2), nn.ELU(), nn.SELU(), nn.ReLU(True)), (3, 4)),
    "norms": (lambda: mlp(nn.LayerNorm(4), nn.RMSNorm(4), nn.LayerNorm((3, 4))), (2, 3, 4)),
    "softmax": (lambda: mlp(nn.Softmax(-1), nn.LogSoftmax(0), nn.Dropout(0.0)), (3, 4)),
    "one row": (lambda: mlp(nn.LayerNorm(4), nn.Tanh()), (4,)),
    "one unit": (lambda: mlp(nn.Tanh(), nn.Softmax(1), width=1), (2, 1)),
    "flattened": (lambda: nn.Sequential(nn.Flatten(), nn.Linear(6, 4), nn.GLU()), (2, 2, 3)),
    "encoder": (lambda: encoder(batch_first=True), (2, 3, 4)),
    "encoder, evaluating": (lambda: encoder(batch_first=True).eval(), (2, 3, 4)),
    "encoder, norm first": (lambda: encoder(norm_first=True, activation="gelu"), (3, 1, 4)),
    "encoder, one position": (encoder, (1, 4)),
    "encoder, masked": (
        lambda: Written(lambda m, x: m.e(x, torch.ones(3, 3).triu(1).bool()), e=encoder()),
        (3, 2, 4),
    ),
    "decoder": (
        lambda: Written(
            lambda m, x: m.d(x, x[:2].tanh()), d=nn.TransformerDecoderLayer(4, 4, 6, 0.0)
        ),
        (3, 2, 4),
    ),
    "attention with weights": (
        lambda: Written(
            lambda m, x: m.a(x, x, x, attn_mask=torch.eye(3).bool())[1],
            a=nn.MultiheadAttention(4, 2),
        ),
        (3, 2, 4),
    ),
    "causal": (lambda: Written(causal_attention, qkv=nn.Linear(4, 12)), (2, 3, 4)),
    "fused causal": (
        lambda: Written(
            lambda m, x: F.scaled_dot_product_attention(x, m.a(x), x, is_causal=True), a=linear()
        ),
        (2, 2, 3, 4),
    ),
    "gated": (
        lambda: Written(lambda m, x: x + F.silu(m.a(x)) * m.b(m.a(x)), a=linear(), b=linear()),
        (3, 4),
    ),
    "recurrent": (
        lambda: Written(lambda m, x: m.c(x, m.c(x)).addcmul(x, x), c=nn.RNNCell(4, 4)),
        (3, 4),
    ),
    "stacked": (
        lambda: Written(
            lambda m, x: m.e(x, src_key_padding_mask=torch.tensor([[0, 0, 1], [0, 0, 0]]).bool()),
            e=nn.TransformerEncoder(encoder(batch_first=True), 2).eval(),
        ),
        (2, 3, 4),
    ),
    "in place": (lambda: Written(in_place, a=linear()), (3, 4)),
    "own norm": (lambda: Written(own_norm, a=linear()), (3, 4)),
    "joined": (
        lambda: Written(
            lambda m, x: torch.cat([m.a(x)[:, 1:], torch.ones(3, 1), x.flip(0), F.normalize(x)], 1),
            a=linear(),
        ),
        (3, 4),
    ),
    "pooled": (
        lambda: Written(
            lambda m, x: (
                torch.einsum("bt,btd->bd", m.a(x)[..., 0].softmax(1), x) * m.s.exp()
                - x.logsumexp((0, 1))
            ),
            a=nn.Linear(4, 1),
            s=nn.Parameter(torch.tensor(0.3)),
        ),
        (2, 3, 4),
    ),
}
