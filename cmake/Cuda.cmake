# Finds nvcc and sets GPUMR_HAS_CUDA.
set(GPUMR_HAS_CUDA OFF)
