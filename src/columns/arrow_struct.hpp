// Ownership of an ArrowArray or an ArrowSchema, so that each is released exactly once on any path.
// An exported tree is made of these, which lets a consumer move a child out and keep it.
#pragma once

#include <utility>

namespace jitform {

template <class Struct>
class arrow_struct {
 public:
  /// Released, and ready to be filled.
  arrow_struct() noexcept = default;
  /// Moves from `source`, which is left released.
  explicit arrow_struct(Struct* source) noexcept : value_{*source} { source->release = nullptr; }
  arrow_struct(arrow_struct&& other) noexcept : arrow_struct{other.get()} {}
  arrow_struct& operator=(arrow_struct&&) = delete;
  ~arrow_struct() {
    if (value_.release != nullptr) value_.release(&value_);
  }

  Struct* get() noexcept { return &value_; }
  Struct* operator->() noexcept { return &value_; }
  Struct& operator*() noexcept { return value_; }
  void move_to(Struct* target) noexcept { *target = std::exchange(value_, {}); }

 private:
  Struct value_{};
};

/// The `release` callback of a struct whose `private_data` is a `Node` made by `new`.
template <class Node, class Struct>
void release_node(Struct* exported) noexcept {
  delete static_cast<Node*>(exported->private_data);
  exported->release = nullptr;
}

}  // namespace jitform
