#!/bin/sh
# A convergence map from shear, on a mock survey of 2.9 x 2.9 degrees. See docs/mass-maps.md.
set -eu

# The catalogue's second component has the other sign, as when its x axis points east.
reconstruct simulate --shape 64x64 --box 0.05 --power-law 3e-6,-1 --response shear --negate 2 \
  --sigma 0.02 --holes 0.2 --output shear.fits

# Taken as it is, it has as much B as E, and a warning names the flag that mends it.
reconstruct --input shear.fits --response shear --output wrong.fits

reconstruct --input shear.fits --response shear --negate 2 --samples 20 --plot mass.png \
  --output mass.fits
