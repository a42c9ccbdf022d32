#pragma once
#include "model/lstm/nnet.h"
#include "table/codec.h"

namespace hearken {

// Eesen's model file, text or binary, in every layout since October 2015. Use ReadObject<Nnet>
// and WriteObject. A model with a NaN or infinite weight is neither read nor written.
HEARKEN_DECLARE_CODEC(Nnet);

}  // namespace hearken
