#include "thread_exit.hpp"

#ifdef _WIN32

// Windows stops the driver's threads before a library's destructors run, so there the wait would never end.
void oribi::opencl::await_at_exit(const std::shared_ptr<Stream>& /*stream*/) {}

#else

#include <unistd.h>

#include <set>

namespace oribi::opencl {
namespace {

thread_local bool is_exiting = false;

/// A thread's own variables are destroyed before any static one.
struct UsedStreams {
  std::set<std::weak_ptr<Stream>, std::owner_less<>> streams;
  pid_t process = getpid();  ///< A forked child lacks the driver's threads.

  ~UsedStreams() {
    is_exiting = true;
    for (const std::weak_ptr<Stream>& used : streams) {
      if (const auto stream = used.lock(); stream && process == getpid()) api().Finish(stream->queue());
    }
  }
};

}  // namespace

void await_at_exit(const std::shared_ptr<Stream>& stream) {
  if (is_exiting) return stream->wait();
  thread_local UsedStreams own;
  if (own.streams.contains(stream)) return;
  std::erase_if(own.streams, [](const std::weak_ptr<Stream>& used) { return used.expired(); });
  own.streams.insert(stream);
}

}  // namespace oribi::opencl

#endif
