"""Batch norms folded into the convolutions before them, which saves a pass over every feature map."""

import itertools

from torch import nn
from torch.nn.utils import fuse_conv_bn_weights


def fold_batch_norms(model: nn.Module) -> nn.Module:
    """In place, for inference. A norm must be declared right after its convolution, as all of ours and timm's are."""
    for parent in list(model.modules()):
        for (_, conv), (name, norm) in itertools.pairwise(list(parent.named_children())):
            if isinstance(conv, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
                statistics = norm.get_buffer("running_mean"), norm.get_buffer("running_var"), norm.eps
                conv.weight, conv.bias = fuse_conv_bn_weights(
                    conv.weight, conv.bias, *statistics, norm.weight, norm.bias
                )
                setattr(parent, name, getattr(norm, "act", nn.Identity()))  # timm's norms hold their activation
    return model
