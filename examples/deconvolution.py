"""Sharpens a blurred image, given nothing but its PSF. See docs/deconvolution.md."""

import subprocess

import numpy as np

rng = np.random.default_rng(0)
y, x = np.mgrid[:80, :80]
scene = np.zeros(x.shape)
for row, column in rng.uniform(0, 80, (60, 2)):
    scene += np.exp(-(np.hypot(y - row, x - column) ** 2) / 8)

# A streak from the centre, which is at index n // 2 on each axis.
psf = np.zeros((9, 9))
psf[[4, 4, 5, 5, 6], [4, 5, 6, 7, 8]] = 3, 2, 2, 1, 1
blurred = sum(
    weight * np.roll(scene, (row - 4, column - 4), (0, 1))
    for (row, column), weight in np.ndenumerate(psf / psf.sum())
)

# The frame is a part of the scene, so light from outside it falls on its edges.
frame = np.s_[8:-8, 8:-8]
image = blurred[frame] + 0.01 * rng.standard_normal(blurred[frame].shape)
np.save("image.npy", image)
np.save("psf.npy", psf)

command = "reconstruct --input image.npy --psf psf.npy --auto --samples 0 --output sharp.npy"
subprocess.run(command.split(), check=True)

error_before = np.std(image - scene[frame])
error_after = np.std(np.load("sharp.npy") - scene[frame])
print(f"rms error {error_before:.3f} before, {error_after:.3f} after")
