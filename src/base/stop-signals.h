#pragma once
#include <functional>

namespace hearken {

// Catches SIGINT and SIGTERM, so that the work in hand can be saved. The result tells whether one
// has come. A second SIGINT ends the process at once. A second SIGTERM does not, since one request
// often arrives twice: from a scheduler, and from the launcher that passes it on.
std::function<bool()> CatchStopSignals();

}  // namespace hearken
