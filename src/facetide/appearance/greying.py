"""When hair turns grey: the share of grey strands at each age, and which parts of the head are ahead."""

from dataclasses import dataclass

from facetide.arrays import Floats
from facetide.geometry.fields import ramp


@dataclass(frozen=True)
class Greying:
    """The course of greying, in years. A lead is the time by which a strand is ahead of the head as a whole."""

    first_grey: float = 30
    all_grey: float = 83
    onset: float = 14  # over which the leading strands set in, so that none is grey at once
    most_grey: float = 0.94  # a share: some strands never turn
    temple_lead: float = 9
    beard_lead: float = 6
    brow_lead: float = -8
    ends_lead: float = -11  # the ends of long hair grew years ago
    first_beard: float = 16  # on a younger chin it is a shadow, or food
    most_faded: float = 0.87  # a share of the hue
    fading_power: float = 1.6  # the eye loses the hue sooner than the darkness

    def share(self, age: float, lead: Floats | float = 0.0) -> Floats:
        """The share of strands with this lead that are grey at an age."""
        begun = float(ramp(age, self.first_grey, self.first_grey + self.onset))
        return self.most_grey * ramp(age + lead, self.first_grey, self.all_grey) * begun

    def turned(self, from_age: float, to_age: float, lead: Floats) -> tuple[Floats, Floats]:
        """The shares of its darkness and of its hue that hair loses on the way to a higher age."""
        before = self.share(from_age, lead)
        turned = (self.share(to_age, lead) - before) / (1 - before)
        return turned, self.most_faded * (1 - (1 - turned) ** self.fading_power)

    def restored(self, from_age: float, to_age: float) -> float:
        """The share of the grey strands that still had pigment at a lower age."""
        return float((self.share(from_age) - self.share(to_age)) / (self.share(from_age) + 0.02))


GREYING = Greying()
