#pragma once
#include <span>

#include "matrix/backend.h"
#include "model/lstm/nnet.h"

// Each throws OutOfMemory, before anything is allocated, unless the device has room for all of a
// network's memory that does not grow with the batch. MemoryBudget sees to the rest.
namespace hearken {

// For an LstmEncoder.
void RequireRoomToRun(std::span<const LayerSpec> layers, const Backend& backend);

// For a Network that only runs forward.
void RequireRoomToValidate(std::span<const LayerSpec> layers, const Backend& backend);

// For a Network in training, with its gradient and an optimiser of that rule.
void RequireRoomToTrain(std::span<const LayerSpec> layers, UpdateRule rule, bool uses_muon,
                        const Backend& backend);

}  // namespace hearken
