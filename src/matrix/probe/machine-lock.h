#pragma once
#include <string_view>

namespace hearken {

// Makes the jobs of one machine take turns, whoever runs them. It is only a courtesy: after five
// minutes, or where the system has no such lock, a job goes ahead without it.
class MachineLock {
 public:
  explicit MachineLock(std::string_view name);
  MachineLock(const MachineLock&) = delete;
  MachineLock& operator=(const MachineLock&) = delete;
  ~MachineLock();

 private:
  int socket_;
};

}  // namespace hearken
