// What lets one function compile for the host and for the device.
#pragma once

#ifdef __CUDACC__
#define GPUMR_HD __host__ __device__
#else
#define GPUMR_HD
#endif

// For the few functions on the path of every record.
#define GPUMR_INLINE inline __attribute__((always_inline))
