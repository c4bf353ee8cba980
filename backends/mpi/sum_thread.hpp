#pragma once

#include <mpi.h>

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <mutex>

#include "oribi/backend/abi.hpp"

namespace oribi::mpi {

/// MPI counts in an int, so larger arrays go in pieces of this many values.
inline constexpr std::int64_t most_at_once = 1 << 30;

/// Sums arrays over the ranks, one after another. MPI's own non-blocking sums would advance only while a thread is
/// inside MPI, and so not during the backward pass. It is never destroyed: its thread outlives `main`.
class SumThread {
 public:
  explicit SumThread(MPI_Comm ranks);

  void begin(void* values, backend::Type type, std::int64_t count);
  void wait_for(const void* values);

 private:
  struct Sum {
    void* values;
    backend::Type type;
    std::int64_t count;
  };

  [[noreturn]] void serve();

  MPI_Comm ranks_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Sum> unfinished_;
};

}  // namespace oribi::mpi
