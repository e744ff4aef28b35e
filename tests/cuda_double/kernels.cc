/* The real kernels, for the host's C++ compiler. */
#include "engine/cuda/kernels.cu" // NOLINT(bugprone-suspicious-include)
