#include "commands/serve-command.h"

#include "base/log.h"
#include "base/thread-pool.h"
#include "server/transport/listener.h"

namespace hearken {

void ServeOptions::Register(Options& options) {
  server.Register(options);
  live.Register(options);
  search.RegisterLists(options);
  device.Register(options);
  options.Add("language", &language, kAdapterOptionHelp);
  search.RegisterSearch(options);
}

void RunServeCommand(ServeOptions options, const Options& parsed, const std::string& model_name) {
  options.server.Complete();
  const AccessPolicy checked(options.server);
  options.live.Check();
  options.device.Check();
  MentionGpu(options.device, parsed);
  options.search.may_change = true;
  options.search.settings.times = true;
  options.search.Complete(parsed);
  const SharedModel model(model_name, options.device, {options.language});
  options.search.settings.frame_shift = model.acoustic().frame_shift();
  const int threads =
      options.device.num_threads > 0 ? options.device.num_threads : AvailableCores();
  ServerContext context{model,
                        options.server,
                        options.live,
                        options.search,
                        std::make_shared<SearchSetup>(model.graph(), options.search),
                        threads};
  Service service(context);
  Serve(service, [](const std::string& url) { LogInfo("listening on {}", url); });
}

}  // namespace hearken
