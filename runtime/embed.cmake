# Writes the files named in FILES, which lie in FOLDER, into OUTPUT as the rows of a C++ table.
set(rows "")
foreach(name IN LISTS FILES)
  file(READ "${FOLDER}/${name}" text)
  string(SHA256 digest "${text}")
  string(APPEND rows "{\"${name}\", \"${digest}\", R\"jitform(${text})jitform\"sv},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"runtime/embedded.hpp\"
namespace jitform {
using namespace std::string_view_literals;
static constexpr embedded_file files[] = {\n${rows}};
std::span<embedded_file const> embedded_files() noexcept { return files; }
}\n")
