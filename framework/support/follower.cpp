#include "oribi/detail/follower.hpp"

#include <atomic>

namespace oribi::detail {
namespace {

std::atomic<bool> follows_rank_0{false};

}  // namespace

bool is_follower() { return follows_rank_0; }
void set_follower(bool follows) { follows_rank_0 = follows; }

}  // namespace oribi::detail
