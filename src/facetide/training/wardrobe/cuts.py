"""The hairstyles."""

from facetide.training.wardrobe.scalp import Cut
from facetide.training.wardrobe.strands import Comb, Texture

_DOWN_AND_BACK = (0.2, 1, -0.5)
_FORWARD = Comb(front=(0.4, 0.5, 1), top=(0.6, 0, 1), side=(0.2, 1, 0.1))
_BACKWARD = Comb(front=(0.5, -0.7, -1), top=(0.6, 0, -1), side=(0.2, 0.3, -1))

MEN = {
    "short": Cut(
        lengths=(30, 34, 22), heights=(17, 14, 8), rise=8,
        comb=Comb(front=(0.25, -0.25, 0.1), top=(0.5, 0, 0.7), side=_DOWN_AND_BACK, sweep=-0.6),
        texture=Texture(lock=11, wisp=4, tousle=0.3, wander=0.9),
    ),
    "parted": Cut(
        lengths=(72, 66, 32), heights=(15, 12, 8.5), rise=11,
        comb=Comb(front=(1, -0.25, -0.35), top=(1, 0.1, -0.1), side=(0.2, 0.8, -0.8), parting=33),
        texture=Texture(tousle=0.12, unevenness=0.17, bend=35), strands=40_000,
    ),
    "fringe": Cut(
        lengths=(42, 55, 30), heights=(10, 15, 10), rise=12,
        comb=Comb(front=(0.25, 0.8, 0.8), top=(0.6, 0, 1), side=(0.2, 1, 0.1), sweep=-0.25),
        texture=Texture(lock=12, tousle=0.2, lock_clumping=0.4, wisp_clumping=0.8), strands=42_000,
    ),
    "curly": Cut(
        lengths=(38, 42, 22), heights=(18, 19, 10), rise=8, comb=_FORWARD,
        texture=Texture(
            lock_clumping=0.15, wisp=3, wisp_clumping=0.4, tousle=0.5, wander=0.6, curl=4.2, pitch=22, curl_width=9,
            curl_clumping=0.7, gloss=0.8, segment=1,
        ),
        strands=36_000,
    ),
    "coiled": Cut(
        lengths=(10, 13, 8), heights=(9, 12, 6), rise=2.5, comb=_BACKWARD,
        texture=Texture(
            lock=6, wisp=3, lock_clumping=0.25, wisp_clumping=0.4, tousle=1, unevenness=0.1, wander=0.4, bend=4,
            flight=1, curl=0.9, pitch=2.8, curl_width=1.5, gloss=0.25, segment=0.35,
        ),
        strands=45_000, taper=0.4, down=0.1,
    ),
    "shaved": Cut(
        lengths=(3.5, 4, 3), heights=(3, 3.5, 2.5), rise=1.5, comb=_FORWARD,
        texture=Texture(
            lock_clumping=0, wisp_clumping=0, unevenness=0.08, wander=0.05, frizz=0.25, flight=0.5, gloss=0.4
        ),
        strands=60_000, taper=0.7,
    ),
}  # fmt: skip

_FALLING = (0.25, 1, -0.42)
WOMEN = {
    "long": Cut(
        lengths=(55, 50, 15), heights=(10, 12, 10), rise=16, hem=215, taper=1, strands=26_000,
        comb=Comb(front=(1, 0.1, -0.3), top=(1, 0.2, -0.1), side=_FALLING, parting=9, hangs=True),
        texture=Texture(lock=17, lock_clumping=0.45, tousle=0.1, wander=2, bend=60, frizz=0.6, flight=5, segment=3),
    ),
    "bob": Cut(
        lengths=(45, 42, 12), heights=(11, 13, 10), rise=15, hem=100, taper=1, strands=30_000,
        comb=Comb(front=(1, 0.2, -0.15), top=(1, 0.2, 0), side=_FALLING, parting=-24, hangs=True, tuck=0.14),
        texture=Texture(lock=17, tousle=0.1, wander=1.7, bend=55, frizz=0.6, segment=2.5),
    ),
    "tied": Cut(
        lengths=(130, 90, 80), heights=(9, 9, 7), rise=13, taper=0.8, strands=32_000,
        comb=Comb(front=(0.7, -0.35, -0.8), top=(0.45, 0, -1), side=(0.1, 0.35, -1), parting=14),
        texture=Texture(tousle=0.08, unevenness=0.17, wander=0.7, bend=40, flight=5, segment=2.2), down=0.4,
    ),
    "wavy": Cut(
        lengths=(55, 50, 15), heights=(12, 14, 11), rise=16, hem=165, taper=1, strands=26_000,
        comb=Comb(front=(1, -0.05, -0.4), top=(1, 0.2, -0.1), side=_FALLING, parting=20, hangs=True),
        texture=Texture(
            tousle=0.1, wander=1.2, bend=60, frizz=0.4, flight=5, curl=6, pitch=85, curl_width=26,
            curl_clumping=0.35, segment=2.6
        ),
    ),
    "curly": Cut(
        lengths=(50, 45, 15), heights=(16, 19, 16), rise=14, hem=125, taper=1, strands=20_000,
        comb=Comb(front=(1, -0.2, -0.55), top=(1, 0.2, -0.1), side=_FALLING, parting=-14, hangs=True),
        texture=Texture(
            lock_clumping=0.1, wisp=3.5, wisp_clumping=0.3, tousle=0.2, wander=0.9, bend=40, frizz=0.5, flyaways=0.03,
            curl=5, pitch=32, curl_width=13, curl_clumping=0.85, gloss=0.8, segment=1.6,
        ),
    ),
    "coiled": Cut(
        lengths=(34, 40, 32), heights=(36, 44, 34), rise=7, comb=_BACKWARD,
        texture=Texture(
            lock=9, wisp=4, lock_clumping=0.4, wisp_clumping=0.5, tousle=0.8, unevenness=0.1, wander=1.1, bend=8,
            frizz=0.6, flight=2, curl=1.6, pitch=5.5, curl_width=3, gloss=0.3, segment=0.65,
        ),
        strands=38_000, taper=0.75, down=0.3,
    ),
}  # fmt: skip
