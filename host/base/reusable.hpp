// Scratch objects that threads borrow, so that their buffers are allocated once.
#pragma once

#include <list>
#include <mutex>

namespace gpumr {

template <class T>
class Reusable {
 public:
  class Loan {
   public:
    explicit Loan(Reusable& owner) : owner_(owner) {
      const std::scoped_lock lock(owner.mutex_);
      if (owner.idle_.empty()) owner.idle_.emplace_back();
      held_.splice(held_.begin(), owner.idle_, owner.idle_.begin());
    }
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    ~Loan() {
      const std::scoped_lock lock(owner_.mutex_);
      owner_.idle_.splice(owner_.idle_.begin(), held_);
    }

    T& operator*() { return held_.front(); }
    T* operator->() { return &held_.front(); }

   private:
    Reusable& owner_;
    std::list<T> held_;
  };

  Loan borrow() { return Loan(*this); }

 private:
  std::mutex mutex_;
  std::list<T> idle_;
};

}  // namespace gpumr
