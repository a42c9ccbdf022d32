#pragma once
#include <atomic>

#include "server/http-message.h"
#include "server/server-context.h"

namespace hearken {

// OpenAI's POST /v1/audio/transcriptions. It gives up once `is_cancelled`. Throws Error.
ServerResponse Transcribe(ServerRequest request, ServerContext& server, EncoderWorker& worker,
                          const std::atomic<bool>& is_cancelled);

}  // namespace hearken
