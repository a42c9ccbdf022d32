#pragma once
#include "model/lstm/inference-nnet.h"
#include "table/codec.h"

namespace hearken {

// It is stored in Eesen's format, or if quantised in ours, which is always binary; the first bytes
// tell them apart.
HEARKEN_DECLARE_CODEC(InferenceNnet);

// Whether the bytes ahead start a quantised model. They are left unread.
bool StartsQuantizedModel(Input& input);

}  // namespace hearken
