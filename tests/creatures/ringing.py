"""The frequency and the decay of a jiggle, from the displacement alone."""

from typing import NamedTuple

import numpy as np


class Ringing(NamedTuple):
    frequency: float  # Hz
    decay: float  # 1/s of the amplitude

    @property
    def undamped(self) -> float:
        """Hz that it would have with no damping."""
        return float(np.hypot(self.frequency, self.decay / (2 * np.pi)))


def ringing(swing: np.ndarray, rate: float) -> Ringing:
    """The damped sine that fits best. `swing` has `rate` samples a second."""
    time = np.arange(len(swing)) / rate
    frequencies, decays = np.geomspace(0.5, rate / 2, 400), np.geomspace(0.2, 80, 240)
    exponents = (2j * np.pi * frequencies[:, None] - decays)[..., None] * time
    waves = np.stack([np.exp(exponents).real, np.exp(exponents).imag], axis=-2)
    overlaps = waves @ swing
    weights = np.linalg.solve(waves @ waves.swapaxes(-1, -2) + 1e-12 * np.identity(2), overlaps[..., None])[..., 0]
    row, column = np.unravel_index((weights * overlaps).sum(axis=-1).argmax(), exponents.shape[:2])
    return Ringing(float(frequencies[row]), float(decays[column]))
