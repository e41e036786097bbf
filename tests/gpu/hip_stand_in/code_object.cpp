#include "code_object.hpp"

#include <elf.h>

#include <cstring>

namespace jitform::hip_stand_in {
namespace {

constexpr Elf64_Word bitcode_section = SHT_LOUSER + 0xBC;

template <class T>
T read(char const* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

// The values are those of "ELF Code Object" in LLVM's AMDGPU guide.
target_id target_of(Elf64_Word flags) {
  constexpr char setting[] = {0, 0, '-', '+'};
  target_id target{.sramecc = setting[flags >> 10 & 3], .xnack = setting[flags >> 8 & 3]};
  switch (flags & 0xFF) {
    case 0x3F: target.processor = "gfx90a"; break;
    case 0x41: target.processor = "gfx1100"; break;
    case 0x4C: target.processor = "gfx942"; break;
    default: target.processor = "processor number " + std::to_string(flags & 0xFF);
  }
  return target;
}

}  // namespace

target_id target_id::parse(std::string_view text) {
  auto const setting = [&](std::string const& feature) -> char {
    if (text.find(feature + '+') != std::string_view::npos) return '+';
    return text.find(feature + '-') != std::string_view::npos ? '-' : 0;
  };
  return {std::string{text.substr(0, text.find(':'))}, setting(":sramecc"), setting(":xnack")};
}

std::string target_id::text() const {
  std::string all = processor;
  if (sramecc) all += std::string{":sramecc"} + sramecc;
  if (xnack) all += std::string{":xnack"} + xnack;
  return all;
}

bool target_id::runs_on(target_id const& device) const {
  return processor == device.processor && (!sramecc || sramecc == device.sramecc) &&
         (!xnack || xnack == device.xnack);
}

std::string with_bitcode(std::string image, std::string_view bitcode) {
  auto header = read<Elf64_Ehdr>(image.data());
  std::string const sections = image.substr(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
  Elf64_Shdr const added{
      .sh_type = bitcode_section, .sh_offset = image.size(), .sh_size = bitcode.size()};
  image += bitcode;
  // The table of sections stays last, because loaders take the size of the file from its end.
  image.resize((image.size() + 7) / 8 * 8);
  header.e_shoff = image.size();
  ++header.e_shnum;
  image += sections;
  image.append(reinterpret_cast<char const*>(&added), sizeof added);
  std::memcpy(image.data(), &header, sizeof header);
  return image;
}

std::optional<code_object> read_code_object(void const* image) {
  auto const* const bytes = static_cast<char const*>(image);
  if (std::strncmp(bytes, ELFMAG, SELFMAG) != 0) return {};
  auto const header = read<Elf64_Ehdr>(bytes);
  if (header.e_machine != EM_AMDGPU || header.e_type != ET_DYN) return {};
  code_object found{.target = target_of(header.e_flags)};
  for (std::size_t i = 0; i < header.e_shnum; ++i) {
    auto const section = read<Elf64_Shdr>(bytes + header.e_shoff + i * sizeof(Elf64_Shdr));
    if (section.sh_type == bitcode_section)
      found.bitcode = {bytes + section.sh_offset, section.sh_size};
  }
  return found;
}

}  // namespace jitform::hip_stand_in
