"""Rough labels for the pixels of training photos: a probe on DINOv2's patches, drawn to the picture's edges."""

import cv2
import numpy as np
import torch

from facetide.arrays import Floats
from facetide.geometry.fields import blur, resize, weighted_blur
from facetide.segmentation.filters import touching
from facetide.segmentation.parts import HeadPart
from facetide.training.segmentation.features import GRID, PatchTokens

UNKNOWN = 255
_HAT_ODDS = 3
"""Hats are rare among the seeds, and costly to miss."""
_STEPS, _BATCH = 1200, 512
_REACH, _TOLERANCE = 4.0, 0.07
"""Pixels over which a part's colour is taken, and how far from it a pixel may lie, in the root of sRGB."""


def fit_probe(tokens: Floats, quarters: np.ndarray) -> torch.nn.Module:
    """A classifier from a patch's token to the part in each of its four quarters. Labels may be `UNKNOWN`."""
    torch.manual_seed(0)
    nn, inputs, labels = torch.nn, torch.from_numpy(tokens), torch.from_numpy(quarters).long()
    probe = nn.Sequential(
        nn.Dropout(0.1), nn.Linear(384, 128), nn.ReLU(), nn.Linear(128, 4 * len(HeadPart)), nn.Unflatten(1, (-1, 4))
    )
    optimiser = torch.optim.AdamW(probe.parameters(), weight_decay=0.3, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=_STEPS)
    for batch in torch.randint(len(inputs), (_STEPS, _BATCH)):
        optimiser.zero_grad()
        losses = nn.functional.cross_entropy(
            probe(inputs[batch].float()), labels[batch], ignore_index=UNKNOWN, reduction="none"
        )
        (1 - torch.exp(-0.3 * losses)).mean().backward()  # a bounded loss lets wrong seeds go
        optimiser.step()
        schedule.step()
    return probe.eval()


@torch.inference_mode()
def probe_chances(probe: torch.nn.Module, head: PatchTokens) -> Floats:
    """(2 GRID, 2 GRID, parts) probabilities."""
    chances = np.zeros((GRID, GRID, len(HeadPart), 4), np.float32)
    chances[:, :, HeadPart.BACKGROUND] = 1
    chances[head.patches] = (0.7 * probe(torch.from_numpy(head.tokens).float())).softmax(1).numpy()
    return chances.reshape(GRID, GRID, -1, 2, 2).transpose(0, 3, 1, 4, 2).reshape(2 * GRID, 2 * GRID, -1)


def sharpened(chances: Floats, picture: Floats) -> Floats:
    """(H, W, parts): where parts meet, a pixel goes to the one whose colour nearby is most like its own."""
    colour = np.sqrt(picture)
    priors = [blur(resize(chance, picture.shape), 1.2) for chance in cv2.split(chances)]
    beliefs = []
    for prior in priors:
        miss = cv2.transform((colour - weighted_blur(colour, prior**3, _REACH)) ** 2, np.ones((1, 3)))
        beliefs.append(prior * blur(1 / (1 + miss / _TOLERANCE**2), 0.5) ** 1.5)
    belief = cv2.merge(beliefs)
    return belief / belief.sum(2, keepdims=True)


def label(probe: torch.nn.Module, head: PatchTokens) -> Floats:
    """(H, W, parts) probabilities, for the person in the middle alone."""
    view, chances = head.view, probe_chances(probe, head)
    chances[..., HeadPart.HAT] *= _HAT_ODDS
    chances = sharpened(chances / chances.sum(2, keepdims=True), view.picture)
    beard = chances[..., HeadPart.CLOTHES] * (view.outside < -0.02)
    chances[..., HeadPart.CLOTHES] -= beard
    chances[..., HeadPart.SKIN] += beard
    on_head = chances[..., [HeadPart.HAIR, HeadPart.SKIN, HeadPart.HAT]].sum(2) > 0.25
    own = cv2.dilate(touching(on_head, view.outside < 0).astype(np.float32), np.ones((5, 5)))
    chances[..., HeadPart.BACKGROUND] += chances[..., HeadPart.HAIR] * (1 - own)
    chances[..., HeadPart.HAIR] *= own
    return chances
