/* The real kernels, for the host's C++ compiler. */
#include "kernels/cuda_loops.cu" // NOLINT(bugprone-suspicious-include)
