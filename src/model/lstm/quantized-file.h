#pragma once
#include "model/lstm/nnet.h"
#include "table/codec.h"

namespace hearken {

// A model that is only to be run, and so may be quantised. It is stored in Eesen's format, or if
// quantised in ours, which is always binary; the first bytes tell them apart.
struct InferenceNnet : Nnet {};
HEARKEN_DECLARE_CODEC(InferenceNnet);

// Whether the bytes ahead start a quantised model. They are left unread.
bool StartsQuantizedModel(Input& input);

}  // namespace hearken
