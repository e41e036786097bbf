#include "columns/producer.hpp"

#include "support/guarded_memory.hpp"

#include <deque>

namespace jitform::testing {
namespace {

int unreleased = 0;

template <class Struct>
struct node {
  std::deque<Struct> parts;  // The children, then the dictionary.
  std::vector<Struct*> children;
  std::deque<std::string> texts;
  std::vector<guarded_memory> memory;
  std::vector<void const*> buffers;

  static void release(Struct* released) {
    auto* const self = static_cast<node*>(released->private_data);
    for (Struct& part : self->parts) {
      if (part.release != nullptr) part.release(&part);
    }
    delete self;
    released->release = nullptr;
    if (std::is_same_v<Struct, ArrowArray>) --unreleased;
  }
};

template <class Struct>
Struct produce(array_plan const& plan) {
  auto* const self = new node<Struct>;
  Struct made{};
  for (array_plan const& child : plan.children) {
    self->children.push_back(&self->parts.emplace_back(produce<Struct>(child)));
  }
  made.n_children = std::ssize(plan.children);
  made.children = self->children.data();
  for (array_plan const& values : plan.dictionary) {
    made.dictionary = &self->parts.emplace_back(produce<Struct>(values));
  }
  made.release = node<Struct>::release;
  made.private_data = self;

  if constexpr (std::is_same_v<Struct, ArrowSchema>) {
    made.format = self->texts.emplace_back(plan.format).c_str();
    made.name = self->texts.emplace_back(plan.name).c_str();
    if (!plan.metadata.empty()) made.metadata = self->texts.emplace_back(plan.metadata).data();
    made.flags = plan.flags;
  } else {
    for (auto const& bytes : plan.buffers) {
      self->buffers.push_back(
          bytes ? self->memory.emplace_back(guarded_memory::copy_of(*bytes)).data() : nullptr);
    }
    made.length = plan.length;
    made.null_count = plan.null_count;
    made.offset = plan.offset;
    made.n_buffers = std::ssize(plan.buffers);
    made.buffers = self->buffers.data();
    ++unreleased;
  }
  return made;
}

}  // namespace

arrow_pair::arrow_pair(array_plan const& plan)
    : schema{produce<ArrowSchema>(plan)}, array{produce<ArrowArray>(plan)} {}

arrow_pair::~arrow_pair() {
  if (schema.release != nullptr) schema.release(&schema);
  if (array.release != nullptr) array.release(&array);
}

int live_arrays() { return unreleased; }

column_view imported(array_plan const& plan) {
  arrow_pair pair{plan};
  return import_column(pair.schema, &pair.array);
}

}  // namespace jitform::testing
