#!/usr/bin/python3
"""Takes stuck pixels and dead columns out of a hyperspectral cube, and shows the worst band.

    samples/clean_cube.py cube.png [CUBE.npy]

The cube is height x width x bands; without one, it is simulated. Needs rpca and Matplotlib.
"""

import sys

import matplotlib.pyplot as plt
import numpy as np
import simulate

import rpca

if len(sys.argv) not in (2, 3):
    sys.exit(__doc__)

cube = np.load(sys.argv[2]) if len(sys.argv) == 3 else simulate.cube()
parts = rpca.decompose(cube)
print(parts.summary)

errors = np.abs(parts.sparse)
band = errors.sum(axis=(0, 1)).argmax()
y, x = np.array(cube.shape[:2]) // 2
low, high = np.percentile(parts.low_rank[..., band], [0.5, 99.5])

_, (before, after, spectrum) = plt.subplots(1, 3, figsize=(11, 3.4), layout="constrained")
before.imshow(cube[..., band], vmin=low, vmax=high)
before.set_title(f"Band {band}, as measured")
after.imshow(parts.low_rank[..., band], vmin=low, vmax=high)
after.set_title("Its low-rank part")
spectrum.plot(cube[y, x], ".", label="measured")
spectrum.plot(parts.low_rank[y, x], label="low-rank")
spectrum.set(title=f"The pixel at {x},{y}", xlabel="band")
spectrum.legend()
plt.savefig(sys.argv[1], dpi=85)
