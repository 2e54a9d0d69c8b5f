// Waiting without Python's global lock.
#pragma once

#include <Python.h>
#include <cxxabi.h>
#include <unistd.h>

namespace gpumr::python {

// Calls something that may take the GIL. Before 3.14, an interpreter that is exiting ends a daemon
// thread right there, by an unwinding that C++ frames turn into an abort. This parks it instead.
template <class Call>
auto parking_at_exit(Call&& call) {
  try {
    return call();
  } catch (const abi::__forced_unwind&) {
    for (;;) pause();
  }
}

class ReleasedGil {
 public:
  ReleasedGil() = default;
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;
  ~ReleasedGil() { take(); }

  // Holds the GIL while `work` runs.
  template <class Work>
  void hold_for(Work&& work) {
    take();
    try {
      work();
    } catch (...) {
      thread_ = PyEval_SaveThread();
      throw;
    }
    thread_ = PyEval_SaveThread();
  }

 private:
  void take() {
    parking_at_exit([this] { PyEval_RestoreThread(thread_); });
  }

  PyThreadState* thread_ = PyEval_SaveThread();
};

}  // namespace gpumr::python
