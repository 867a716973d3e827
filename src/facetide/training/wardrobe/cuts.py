"""The hairstyles."""

from facetide.training.wardrobe.scalp import Cut
from facetide.training.wardrobe.strands import Comb, Texture, Vector

_DOWN_AND_BACK = (0.2, 1, -0.5)
_FORWARD = Comb(front=(0.4, 0.5, 1), top=(0.6, 0, 1), side=(0.2, 1, 0.1))
_BACKWARD = Comb(front=(0.5, -0.7, -1), top=(0.6, 0, -1), side=(0.2, 0.3, -1))

MEN = {
    "short": Cut(
        lengths=(36, 36, 22), heights=(18, 12, 6.5), rise=8,
        comb=Comb(front=(0.3, -0.55, -0.1), top=(0.5, 0, 0.5), side=_DOWN_AND_BACK, sweep=-0.5, sleekness=0.1),
        texture=Texture(
            lock=12, wisp=3.5, lock_clumping=0.48, wisp_clumping=0.6, tousle=0.27, wander=1.4, bend=18, frizz=0.45,
            flight=2, gloss=0.65, unevenness=0.18,
        ),
        seed=4,
    ),
    "parted": Cut(
        lengths=(64, 54, 30), heights=(16, 12, 8), rise=10,
        comb=Comb(front=(1, -0.25, -0.4), top=(1, 0.1, -0.15), side=(0.2, 0.8, -0.8), parting=36, sleekness=0.3),
        texture=Texture(lock_clumping=0.45, tousle=0.14, unevenness=0.19, wander=1.3, frizz=0.45, flight=2.2),
    ),
    "fringe": Cut(
        lengths=(42, 52, 27), heights=(10, 14, 9), rise=12,
        comb=Comb(front=(0.25, 0.8, 0.8), top=(0.6, 0, 1), side=(0.2, 1, 0), sweep=-0.3, sleekness=0.15),
        texture=Texture(
            lock=15, wisp=3.5, tousle=0.15, unevenness=0.18, wisp_clumping=0.6, frizz=0.5, flight=2, gloss=0.55
        ),
        strands=44_000, seed=3,
    ),
    "curly": Cut(
        lengths=(36, 40, 20), heights=(16, 16, 8), rise=8, comb=_FORWARD,
        texture=Texture(
            lock_clumping=0.15, wisp=3, wisp_clumping=0.4, tousle=0.5, unevenness=0.16, wander=0.6, flight=2, curl=4.4,
            pitch=25, curl_width=10, curl_clumping=0.75, gloss=0.45, segment=1,
        ),
        strands=36_000,
    ),
    "coiled": Cut(
        lengths=(8, 11, 6), heights=(7.5, 11, 4.5), rise=2, comb=_BACKWARD,
        texture=Texture(
            lock=5, wisp=2.2, lock_clumping=0.15, wisp_clumping=0.35, tousle=2.5, unevenness=0.08, wander=0.35, bend=4,
            flight=0.7, curl=0.8, pitch=2.6, curl_width=1.5, gloss=0.15, segment=0.35,
        ),
        strands=56_000, taper=0.4, down=0.1,
    ),
    "shaved": Cut(
        lengths=(7, 8, 5), heights=(4, 5, 2.8), rise=2, comb=_FORWARD,
        texture=Texture(
            lock_clumping=0, wisp=2.5, wisp_clumping=0.3, unevenness=0.14, wander=0.2, flight=0.7, gloss=0.3
        ),
        strands=55_000, taper=0.6,
    ),
}  # fmt: skip


def _loose(front: Vector, parting: float, tuck: float) -> Comb:
    """Hair that falls from a parting over the ears."""
    top, side = (1, 0.2, -0.15), (0.25, 1, -0.35)
    return Comb(front, top, side, parting, hangs=True, sleekness=0.4, fullness=0.5, tuck=tuck)


WOMEN = {
    "long": Cut(
        lengths=(55, 50, 15), heights=(11, 10, 12), rise=11, hem=215, seed=2, taper=1, strands=40_000,
        comb=_loose((1, 0.35, -0.1), parting=14, tuck=0.03),
        texture=Texture(
            lock=20, lock_clumping=0.5, wisp_clumping=0.55, tousle=0.08, wander=3, bend=75, frizz=0.4, flight=3,
            curl=3.5, pitch=150, curl_width=35, segment=3,
        ),
    ),
    "bob": Cut(
        lengths=(45, 42, 12), heights=(12, 11, 13), rise=11, hem=112, taper=1, strands=40_000,
        comb=_loose((1, 0.25, -0.12), parting=-24, tuck=0.11),
        texture=Texture(
            lock=18, lock_clumping=0.42, wisp_clumping=0.55, tousle=0.11, wander=2.4, bend=55, frizz=0.4, flight=3,
            curl=3, pitch=130, curl_width=25, segment=2.5,
        ),
    ),
    "tied": Cut(
        lengths=(140, 100, 80), heights=(9, 8, 7), rise=11, taper=0.9, strands=38_000, down=0.4, ponytail=True,
        comb=Comb(front=(1, 0, -0.6), top=(0.7, 0.1, -0.8), side=(0.1, 0.5, -1), parting=22, sleekness=0.35),
        texture=Texture(
            lock=15, lock_clumping=0.5, tousle=0.08, unevenness=0.17, wander=1.1, bend=28, flight=3.5, segment=2.2
        ),
    ),
    "wavy": Cut(
        lengths=(55, 50, 15), heights=(12, 11, 14), rise=12, hem=180, seed=2, taper=1, strands=40_000,
        comb=_loose((1, 0.25, -0.15), parting=20, tuck=0.03),
        texture=Texture(
            lock=18, lock_clumping=0.35, wisp_clumping=0.5, tousle=0.08, wander=1, bend=60, frizz=0.4, flight=3,
            curl=7.5, pitch=95, curl_width=30, curl_clumping=0.35, segment=2.6,
        ),
    ),
    "curly": Cut(
        lengths=(50, 45, 15), heights=(15, 15, 15), rise=11, hem=130, taper=1, strands=26_000,
        comb=_loose((1, 0.1, -0.3), parting=-14, tuck=0.05),
        texture=Texture(
            lock_clumping=0.1, wisp=3.5, wisp_clumping=0.3, tousle=0.14, unevenness=0.25, wander=1, bend=35, frizz=0.45,
            curl=6.5, pitch=38, curl_width=17, curl_clumping=0.8, flight=2.5, gloss=0.6, segment=1.6,
        ),
    ),
    "coiled": Cut(
        lengths=(26, 32, 24), heights=(25, 32, 22), rise=5, comb=_BACKWARD,
        texture=Texture(
            lock=9, wisp=3.5, lock_clumping=0.3, wisp_clumping=0.5, tousle=1.5, unevenness=0.1, wander=1.2, bend=8,
            frizz=0.6, flight=1.5, curl=1.5, pitch=5.5, curl_width=3, gloss=0.16, segment=0.65,
        ),
        strands=44_000, taper=0.7, down=0.3,
    ),
}  # fmt: skip
