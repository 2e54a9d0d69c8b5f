#pragma once

#include "gpumr/kernels/portable.hpp"

namespace gpumr {

template <class Count, class Step>
GPUMR_HD constexpr auto divide_up(Count count, Step step) {
  return (count + step - 1) / step;
}

template <class Count, class Step>
GPUMR_HD constexpr auto round_up(Count count, Step step) {
  return divide_up(count, step) * step;
}

}  // namespace gpumr
