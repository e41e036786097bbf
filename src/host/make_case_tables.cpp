// Run while the library is built: writes utf8proc's simple case mappings as C++ arrays, in the
// layout of runtime/text/case_table.hpp, and refuses any that the kernels' assumptions do not fit.
#include "text/case_table.hpp"

#include <utf8proc.h>

#include <cstdint>
#include <fstream>
#include <iostream>
#include <map>
#include <optional>
#include <vector>

namespace {

namespace layout = jitform::rt::case_table;
using mapping = utf8proc_int32_t (*)(utf8proc_int32_t);
using entries = std::vector<unsigned>;

int encoded_size(unsigned code) { return 1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000); }

std::optional<entries> table_of(mapping map) {
  entries table(layout::pairs + layout::pair_count);
  std::map<entries, unsigned> starts;
  entries page;
  for (unsigned code = 0; code <= 0x10FFFF; ++code) {
    auto const mapped = static_cast<unsigned>(map(static_cast<utf8proc_int32_t>(code)));
    if (code >= layout::end && mapped == code) continue;
    if (code >= layout::end || (code ^ mapped) > UINT16_MAX ||
        2 * encoded_size(mapped) > 3 * encoded_size(code)) {
      std::cerr << "the case mapping of U+" << std::hex << code << " does not fit the table\n";
      return std::nullopt;
    }
    if (encoded_size(code) == 2 && encoded_size(mapped) == 2)
      table[layout::pairs + (code >> 6 | (code & 63) << 5)] =
          0x80C0 | mapped >> 6 | (mapped & 63) << 8;
    page.push_back(code ^ mapped);
    if (page.size() < layout::page_size) continue;
    auto const [known, is_new] = starts.emplace(page, table.size());
    if (is_new) table.insert(table.end(), page.begin(), page.end());
    table[code / layout::page_size] = known->second;
    page.clear();
  }
  return table;
}

bool write(std::ostream& out, char const* name, mapping map) {
  auto const table = table_of(map);
  if (!table) return false;
  out << "constexpr std::uint16_t " << name << "[] = {";
  for (unsigned const entry : *table) out << entry << ",\n";
  return (out << "};\n").flush().good();
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 2) {
    std::cerr << "usage: make_case_tables OUTPUT\n";
    return 2;
  }
  std::ofstream out{arguments[1]};
  return write(out, "to_upper", utf8proc_toupper) && write(out, "to_lower", utf8proc_tolower) ? 0
                                                                                              : 1;
}
