// How a program's kernels get onto a queue.
#pragma once

#include <memory>
#include <vector>

#include "compiler.hpp"
#include "oribi/backend/program.hpp"
#include "source.hpp"

namespace oribi::opencl {

/// The `run` of a Kernel that is made of tasks.
struct TaskLaunch {
  std::shared_ptr<CompiledKernel> kernel;
  Signature signature;
  std::size_t lanes;

  void operator()(const Launch& launch) const;
  void set_arguments(cl_kernel target, const Launch& launch) const;
  void enqueue(cl_kernel target, cl_command_queue queue) const;
};

/// A program at fixed addresses. Each launch has a kernel object of its own, whose arguments are set once.
class Capture {
 public:
  /// The program outlives it.
  Capture(const Program& program, const Address* addresses);

  void replay(void* stream) const;

 private:
  struct Step {
    const Kernel* kernel;
    const TaskLaunch* tasks;  ///< Null for a kernel of another kind, like the next.
    Owned<cl_kernel> bound;
  };

  std::vector<Step> steps_;
  std::vector<Address> addresses_;
};

}  // namespace oribi::opencl
