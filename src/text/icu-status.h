#pragma once
#include <unicode/utypes.h>

#include <new>

#include "base/error.h"

namespace hearken {

inline void RequireSuccess(UErrorCode status) {
  if (status == U_MEMORY_ALLOCATION_ERROR) throw std::bad_alloc();
  if (U_FAILURE(status) != 0)
    throw Error("ICU failed with {}; check that its data is installed", u_errorName(status));
}

}  // namespace hearken
