#include "test/client.hpp"

#include <cstdio>
#include <map>

namespace jitform::hip_stand_in {

std::string const& compiled(std::string const& file, std::string const& target,
                            std::string const& options) {
  static std::map<std::string, std::string> images;
  std::string const command =
      "'" COMPILE_HIP "' '" KERNEL_FOLDER "/" + file +
      "' --hiprtc-no-builtin-header -O3 -std=c++20 '-I" KERNEL_FOLDER "' --offload-arch=" + target +
      " " + options;
  std::string& image = images[command];
  if (!image.empty()) return image;
  FILE* const output = popen(command.c_str(), "r");  // NOLINT(bugprone-command-processor)
  for (int c = 0; output && (c = std::fgetc(output)) != EOF;) image += static_cast<char>(c);
  if (!output || pclose(output) != 0) throw std::runtime_error{"failed: " + command};
  return image;
}

void expect_violation(std::string const& words) {
  EXPECT_PRED_FORMAT2(testing::IsSubstring, words, stand_in_last_violation());
  stand_in_reset();
  stand_in_set("quiet", 1);
}

void client::SetUp() {
  stand_in_reset();
  stand_in_set("quiet", 1);
  stand_in_set_architecture("gfx942");
}

void client::TearDown() {
  for (void* const memory : allocations_) EXPECT_EQ(hipFree(memory), hipSuccess);
  for (hipModule_t const module : modules_) EXPECT_EQ(hipModuleUnload(module), hipSuccess);
  for (char const* const name :
       {"violations", "allocations", "pinned_allocations", "modules", "streams", "events"})
    EXPECT_EQ(stand_in_count(name), 0) << name << " " << stand_in_last_violation();
}

void client::load(std::string const& file, std::string const& target, std::string const& options) {
  stand_in_set_architecture(target.c_str());
  hipModule_t module{};
  if (hipModuleLoadData(&module, compiled(file, target, options).data()) != hipSuccess)
    throw std::runtime_error{stand_in_last_violation()};
  modules_.push_back(module);
}

hipFunction_t client::function(char const* name) const {
  hipFunction_t found{};
  EXPECT_EQ(hipModuleGetFunction(&found, modules_.back(), name), hipSuccess) << name;
  return found;
}

void* client::upload_bytes(void const* bytes, std::size_t size) {
  void*& memory = allocations_.emplace_back();
  EXPECT_EQ(hipMalloc(&memory, size), hipSuccess);
  EXPECT_EQ(hipMemcpy(memory, bytes, size, hipMemcpyHostToDevice), hipSuccess);
  return memory;
}

}  // namespace jitform::hip_stand_in
