// Values at any alignment.
#pragma once

#include <cstring>

#include "gpumr/kernels/portable.hpp"

namespace gpumr {

template <class T>
GPUMR_HD GPUMR_INLINE T load(const void* from) {
  // A union, so that T needs no default constructor.
  union Holder {
    GPUMR_HD Holder() : none() {}
    char none;
    T value;
  } holder;
  memcpy(static_cast<void*>(&holder.value), from, sizeof(T));
  return holder.value;
}

template <class T>
GPUMR_HD GPUMR_INLINE void store(void* to, const T& value) {
  memcpy(to, &value, sizeof(T));
}

}  // namespace gpumr
