// What lets one function compile for the host and for the device.
#pragma once

#ifdef __CUDACC__
#define GPUMR_HD __host__ __device__
// For a template that runs on whichever side its arguments do.
#define GPUMR_EITHER_SIDE _Pragma("nv_exec_check_disable") GPUMR_HD
#else
#define GPUMR_HD
#define GPUMR_EITHER_SIDE
#endif

// For the few functions on the path of every record.
#define GPUMR_INLINE inline __attribute__((always_inline))
