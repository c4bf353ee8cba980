#include "sum_thread.hpp"

#include <algorithm>
#include <thread>

namespace oribi::mpi {

SumThread::SumThread(MPI_Comm ranks) : ranks_(ranks) {
  std::thread([this] { serve(); }).detach();
}

void SumThread::begin(void* values, backend::Type type, std::int64_t count) {
  const std::lock_guard lock(mutex_);
  unfinished_.push_back({values, type, count});
  changed_.notify_all();
}

void SumThread::wait_for(const void* values) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return std::ranges::find(unfinished_, values, &Sum::values) == unfinished_.end(); });
}

void SumThread::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return !unfinished_.empty(); });
    const Sum sum = unfinished_.front();
    lock.unlock();
    for (std::int64_t done = 0; done < sum.count; done += most_at_once) {
      MPI_Allreduce(MPI_IN_PLACE, static_cast<char*>(sum.values) + done * size_of(sum.type),
                    static_cast<int>(std::min(sum.count - done, most_at_once)),
                    sum.type == backend::Type::float64 ? MPI_DOUBLE : MPI_FLOAT, MPI_SUM, ranks_);
    }
    lock.lock();
    unfinished_.pop_front();
    changed_.notify_all();
  }
}

}  // namespace oribi::mpi
