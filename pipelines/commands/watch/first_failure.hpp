#pragma once

#include <exception>

namespace rpca::cli {

/// Whatever fails, the rest is still brought to an end. The first failure is the one that is reported.
class FirstFailure {
 public:
  template <class Step>
  void attempt(Step step) {
    try {
      step();
    } catch (const std::exception&) {
      if (!failure_) failure_ = std::current_exception();
    }
  }

  explicit operator bool() const { return static_cast<bool>(failure_); }
  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  std::exception_ptr failure_;
};

}  // namespace rpca::cli
