#include "device_model/memory.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <deque>

#include "device_model/ledger.hpp"

namespace device_model {

struct allocation {
  struct use {
    stamp at;
    access mode;
    accessor::extent bytes;
  };

  region where;
  std::byte* bytes;  ///< Null once the release has run.
  stamp born;
  bool release_queued = false;
  std::vector<use> uses;
};

namespace {

constexpr std::size_t granule = 256;
constexpr std::size_t guard_bytes = 4096;
constexpr std::size_t address_space = std::size_t{1} << 38;
constexpr std::size_t remembered_releases = 4096;
constexpr std::size_t remembered_uses = 64;

struct heap {
  address start = reinterpret_cast<address>(
      mmap(nullptr, address_space, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  std::size_t used = guard_bytes;
  std::map<address, allocation> allocations;
  std::deque<address> released;
  std::uint64_t garbage = 0x9e3779b97f4a7c15;
};

heap& state() {
  static auto* const the = new heap;
  return *the;
}

/// The allocation that starts at or before `where`.
allocation* nearest(address where) {
  auto const next = state().allocations.upper_bound(where);
  return next == state().allocations.begin() ? nullptr : &std::prev(next)->second;
}

void fill_with_garbage(std::byte* bytes, std::size_t size) {
  std::uint64_t word = state().garbage;
  for (std::size_t i = 0; i < size; i += sizeof word) {
    word = word * 6364136223846793005 + 1442695040888963407;
    std::memcpy(bytes + i, &word, sizeof word);
  }
  state().garbage = word;
}

void count(region const& where, std::int64_t change) {
  if (where.kind == memory_kind::pinned) counts().pinned_allocations += change;
  if (where.kind != memory_kind::device) return;
  counts().allocations += change;
  counts().allocated_bytes += change * static_cast<std::int64_t>(where.size);
}

std::string describe(region const& where) {
  return "the " + std::to_string(where.size) + " bytes at " + hex(where.base);
}

allocation& begin_release(memory_kind kind, address base) {
  auto const found = state().allocations.find(base);
  if (found == state().allocations.end() || found->second.where.kind != kind)
    violate(status::invalid_value, hex(base) + " was freed, but is no allocation of that kind");
  allocation& self = found->second;
  if (self.release_queued)
    violate(status::invalid_value, describe(self.where) + " were freed twice");
  self.release_queued = true;
  count(self.where, -1);
  return self;
}

void end_release(allocation& self) {
  std::free(self.bytes);
  self.bytes = nullptr;
  self.uses = {};
  if (self.where.kind == memory_kind::pinned) {
    state().allocations.erase(self.where.base);
    return;
  }
  state().released.push_back(self.where.base);
  if (state().released.size() <= remembered_releases) return;
  state().allocations.erase(state().released.front());
  state().released.pop_front();
}

/// Why `now` may not use these bytes, or "".
std::string objection(allocation const* near, address where, std::size_t size, moment const& now) {
  if (!near || where - near->where.base >= near->where.size + guard_bytes)
    return is_device_address(where) ? "is in no allocation" : "is not device or pinned memory";
  region const& owner = near->where;
  if (size > owner.size || where - owner.base > owner.size - size)
    return "goes past the end of " + describe(owner);
  if (!near->bytes) return "uses " + describe(owner) + " after they were freed";
  if (!now.after.covers(near->born))
    return "uses " + describe(owner) + " without waiting for the stream that allocated them";
  if (owner.kind != memory_kind::pinned && now.device >= 0 && owner.device != now.device)
    return "uses the memory of another device";
  return "";
}

void note_use(allocation& owner, allocation::use const& next, history const& after) {
  for (allocation::use const& earlier : owner.uses) {
    bool const overlap =
        earlier.bytes.begin < next.bytes.end && next.bytes.begin < earlier.bytes.end;
    if (overlap && (earlier.mode == access::write || next.mode == access::write) &&
        !after.covers(earlier.at))
      throw fault(status::illegal_address,
                  "two streams use " + describe(owner.where) + " with no event between them");
  }
  std::erase_if(owner.uses, [&](allocation::use const& earlier) {
    return earlier.at.stream == next.at.stream && earlier.mode == next.mode &&
           next.bytes.begin <= earlier.bytes.begin && earlier.bytes.end <= next.bytes.end;
  });
  if (owner.uses.size() == remembered_uses) owner.uses.erase(owner.uses.begin());
  owner.uses.push_back(next);
}

}  // namespace

std::size_t memory_capacity() { return setting("memory_cap", std::int64_t{4} << 30); }

address allocate(memory_kind kind, int device, std::size_t size) {
  heap& all = state();
  std::size_t const rounded = (size / granule + 1) * granule;
  bool const fits =
      size < address_space && all.used + rounded + guard_bytes < address_space &&
      all.start != reinterpret_cast<address>(MAP_FAILED) &&
      (kind != memory_kind::device || counts().allocated_bytes + size <= memory_capacity());
  auto* const bytes =
      fits ? static_cast<std::byte*>(std::aligned_alloc(granule, rounded)) : nullptr;
  if (!bytes) throw fault(status::out_of_memory, "no room for " + std::to_string(size) + " bytes");
  fill_with_garbage(bytes, rounded);

  region where{reinterpret_cast<address>(bytes), size, kind, device};
  if (kind != memory_kind::pinned) {
    where.base = all.start + all.used;
    all.used += rounded + guard_bytes;
  }
  all.allocations.emplace(where.base, allocation{where, bytes});
  count(where, 1);
  return where.base;
}

void release(memory_kind kind, address base) {
  allocation& self = begin_release(kind, base);
  ++counts().synchronisations;
  drain(self.where.device);
  end_release(self);
}

void discard(address base) { end_release(begin_release(memory_kind::module, base)); }

address allocate_async(stream_id stream, std::size_t size) {
  address const base = allocate(memory_kind::device, device_of(stream), size);
  nearest(base)->born = enqueue(stream, [](moment const&) {});
  return base;
}

void release_async(stream_id stream, address base) {
  device_of(stream);  // A bad stream must leave the allocation as it is.
  enqueue_release(stream, [&self = begin_release(memory_kind::device, base)](moment const& now) {
    bool ordered = now.after.covers(self.born);
    for (allocation::use const& use : self.uses) ordered &= now.after.covers(use.at);
    std::string const what = describe(self.where);
    end_release(self);
    if (!ordered)
      throw fault(status::illegal_address,
                  what + " were freed without waiting for another stream that uses them");
  });
}

std::optional<region> find_region(address where) {
  allocation const* const near = nearest(where);
  if (!near || !near->bytes || where - near->where.base >= near->where.size) return std::nullopt;
  return near->where;
}

bool is_device_address(address where) { return where - state().start < address_space; }

std::byte* backing_of(address base) { return state().allocations.at(base).bytes; }

void accessor::look_up(address where, std::size_t size, std::size_t alignment, access mode) {
  auto const refuse = [&](status code, std::string const& why) {
    return fault(code, std::string(mode == access::read ? "a read of " : "a write of ") +
                           std::to_string(size) + " bytes at " + hex(where) + " " + why);
  };
  if (where & (alignment - 1)) throw refuse(status::misaligned_address, "is misaligned");
  for (window& known : windows_) {
    if (!known.holds(where, size)) continue;
    last_ = &known;
    return;
  }
  allocation* const near = nearest(where);
  if (std::string const why = objection(near, where, size, now_); !why.empty())
    throw refuse(status::illegal_address, why);
  windows_.push_back({near->where.base, near->where.size, near->bytes, near});
  last_ = &windows_.back();
}

void accessor::finish() {
  for (window const& used : windows_) {
    for (access const mode : {access::read, access::write}) {
      extent const bytes = used.touched[static_cast<int>(mode)];
      if (bytes.begin < bytes.end) note_use(*used.owner, {now_.at, mode, bytes}, now_.after);
    }
  }
}

}  // namespace device_model
