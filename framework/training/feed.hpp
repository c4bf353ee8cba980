#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "loader.hpp"
#include "oribi/dataset.hpp"

namespace oribi::detail {

/// Brings a data set's samples to a device. Steps gather their batch from fixed tensors through an order and a cursor
/// that live there too, so one recorded step serves a whole epoch, whether the data stays or streams.
class Feed {
 public:
  /// Looks at CPU samples before they go to the device, where a bad label could not be reported.
  using Check = std::function<void(const SampleTable&)>;

  /// Keeps the data on the device if it is plain tensors that fit; else streams it through worker threads.
  static std::unique_ptr<Feed> make(const Dataset& data, const Device& device, std::int64_t batch_size,
                                    const Check& check);

  Feed(const Feed&) = delete;
  Feed& operator=(const Feed&) = delete;
  virtual ~Feed() = default;

  /// Starts a pass over these samples.
  virtual void begin(const std::vector<std::int64_t>& samples, const ReadContext& context) = 0;
  /// Makes the next samples ready for steps queued after this call, and returns how many, at most `wanted`. That is
  /// whole batches, except at the end. The steps must take them all before the next call.
  virtual std::int64_t acquire(std::int64_t wanted) = 0;
  /// The most that the next `acquire` would give.
  virtual std::int64_t next_rows() const = 0;

  /// Ops that gather the next `rows` samples and move the cursor on.
  Sample take(std::int64_t rows) const;
  /// How long the device has stood idle for samples in this pass.
  double wait_seconds() const { return wait_seconds_; }

 protected:
  Feed(std::int64_t samples, const Device& device);
  /// Step i's samples are rows[i * batch size ...] of `columns`.
  void set_order(const std::vector<std::int32_t>& rows);

  Device device_;
  Sample columns_;
  double wait_seconds_ = 0;

 private:
  Tensor order_;
  Tensor cursor_;
};

}  // namespace oribi::detail
