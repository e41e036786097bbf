// A small HIP client for the stand-in's tests: compiles, loads, allocates and launches.
// Each test must free what it took, and claim each violation that it caused.
#pragma once

#include "api/hip.hpp"
#include "device_model/controls.h"

#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace jitform::hip_stand_in {

/// A file of this folder, compiled once for each target and set of options.
std::string const& compiled(std::string const& file, std::string const& target,
                            std::string const& options = "-ffp-contract=off");

/// Checks that there was a violation with these words, and clears it and any fault.
void expect_violation(std::string const& words);

struct shape {
  unsigned blocks = 1;
  unsigned threads = 1;
  unsigned shared_bytes = 0;
  hipStream_t stream{};
};

class client : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  /// Makes the device a `target`, and loads the file for launch() to use.
  void load(std::string const& file, std::string const& target,
            std::string const& options = "-ffp-contract=off");

  template <class T>
  T* upload(std::vector<T> const& values) {
    return static_cast<T*>(upload_bytes(values.data(), values.size() * sizeof(T)));
  }

  template <class T>
  T* zeros(std::size_t count) {
    return upload(std::vector<T>(count));
  }

  template <class T>
  static std::vector<T> download(T const* from, std::size_t count) {
    std::vector<T> values(count);
    EXPECT_EQ(hipMemcpy(values.data(), from, count * sizeof(T), hipMemcpyDeviceToHost), hipSuccess)
        << stand_in_last_violation();
    return values;
  }

  template <class... Arguments>
  hipError_t launch(char const* name, shape how, Arguments... arguments) {
    void* parameters[] = {static_cast<void*>(&arguments)..., nullptr};
    return hipModuleLaunchKernel(function(name), how.blocks, 1, 1, how.threads, 1, 1,
                                 how.shared_bytes, how.stream, parameters, nullptr);
  }

  /// Launches and waits.
  template <class... Arguments>
  hipError_t run(char const* name, shape how, Arguments... arguments) {
    EXPECT_EQ(launch(name, how, arguments...), hipSuccess) << stand_in_last_violation();
    return hipDeviceSynchronize();
  }

  hipFunction_t function(char const* name) const;

 private:
  void* upload_bytes(void const* bytes, std::size_t size);

  std::vector<hipModule_t> modules_;
  std::vector<void*> allocations_;
};

}  // namespace jitform::hip_stand_in
