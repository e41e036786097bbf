// One folder of entries, opened and found trustworthy. All access goes through its descriptor, so
// what was checked is what is used, whatever happens to the path meanwhile.
#pragma once

#include "cache/entry.hpp"
#include "cache/file.hpp"
#include "cache/file_names.hpp"
#include "cache/trust.hpp"

namespace jitform::cache {

struct listed_file {
  std::string name;
  digest id;
  file_kind kind;
  std::uint64_t bytes;
  /// The modification time, which a hit renews.
  std::chrono::system_clock::time_point used;
};

/// Whether a read counts as a use, which puts the entry last in line for eviction.
enum class reading : std::uint8_t { inspect, use };

/// Each function throws `io` when the system refuses it.
class folder {
 public:
  /// None if there is no such folder. Throws `io` if it is not to be trusted.
  static std::optional<folder> open(std::string const& path, sharing shared);
  /// Like `open`, but first makes the folder and its parents where they are missing.
  static folder create(std::string const& path, sharing shared);

  std::string const& path() const { return handle_.path(); }
  std::string path_of(std::string_view name) const;

  /// A verified private copy, or none if there is no such entry. Throws `format` for a file that is
  /// damaged, misnamed, not regular or not trusted, and `unsupported` for another version's.
  std::optional<entry> read(digest const& id, reading purpose) const;
  /// Publishes an encoded entry in one step, over whatever has its name.
  void write(digest const& id, byte_span encoded) const;
  /// The entries, temporary files and locks, least recently used first.
  std::vector<listed_file> list() const;
  /// False if it was not there.
  bool remove(std::string const& name) const;

  /// Opens a lock or the tally to read and append, making it if it is missing.
  file open_or_create(std::string const& name) const;
  /// Whether `name` still leads to `opened`.
  bool holds(std::string const& name, file const& opened) const;

 private:
  folder(file handle, sharing shared) : handle_{std::move(handle)}, shared_{shared} {}

  std::optional<struct stat> status_of(std::string const& name) const;
  /// None if the name is taken.
  std::optional<file> create_file(std::string const& name) const;

  file handle_;
  sharing shared_;
};

}  // namespace jitform::cache
