#include "gpumr/host/base/cancel.hpp"

#include <poll.h>
#include <sys/eventfd.h>

#include <cerrno>
#include <vector>

namespace gpumr {

Cancel::Cancel(const Cancel* parent) : parent_(parent), event_(eventfd(0, EFD_CLOEXEC)) {
  if (!event_) throw SystemError("eventfd", "create", errno);
}

void Cancel::request() noexcept {
  requested_ = true;
  eventfd_write(event_.get(), 1);
}

bool Cancel::poll(std::span<Wait> waits, int timeout_ms) const {
  std::vector<pollfd> polled;
  for (const Wait& wait : waits) polled.push_back({wait.fd, wait.events, 0});
  for (const Cancel* cancel = this; cancel != nullptr; cancel = cancel->parent_) {
    polled.push_back({cancel->event_.get(), POLLIN, 0});
  }
  int ready = 0;
  while ((ready = ::poll(polled.data(), polled.size(), timeout_ms)) < 0) {
    if (errno != EINTR) throw SystemError("poll", "wait", errno);
  }
  check();
  for (std::size_t at = 0; at < waits.size(); ++at) waits[at].ready = polled[at].revents;
  return ready > 0;
}

}  // namespace gpumr
