#include "base/late-library.h"

#include <dlfcn.h>
#include <link.h>

#include "base/error.h"

namespace hearken {
namespace {

void* Load(const char* name) { return dlopen(name, RTLD_LAZY | RTLD_LOCAL); }

}  // namespace

void* LateLibrary::Find(const char* function) const {
  void* library = Load(name);
  void* address = library == nullptr ? nullptr : dlsym(library, function);
  if (address == nullptr) {
    throw Error("{} needs {} ({}); install it, or add its folder to LD_LIBRARY_PATH", purpose, name,
                dlerror());
  }
  return address;
}

std::string LateLibrary::Path() const {
  void* library = Load(name);
  const link_map* map = nullptr;
  return library != nullptr && dlinfo(library, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : "";
}

}  // namespace hearken
