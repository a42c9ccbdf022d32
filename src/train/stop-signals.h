#pragma once
#include <functional>

namespace hearken {

// Catches the first SIGINT or SIGTERM, so that training can save its state; a second one ends the
// process at once. The result tells whether one has come.
std::function<bool()> CatchStopSignals();

}  // namespace hearken
