#pragma once
#include "io/codec.h"
#include "net/model.h"

namespace hearken {

// Eesen's model file, text or binary, in every layout since October 2015. Use ReadObject<Model>
// and WriteObject. A model with a NaN or infinite weight is neither read nor written.
HEARKEN_DECLARE_CODEC(Model);

}  // namespace hearken
