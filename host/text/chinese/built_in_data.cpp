#include <cstring>

#include "gpumr/host/text/chinese/dictionary.hpp"

// A section of its own keeps these megabytes away from the data that every run reads.
asm(R"(
  .pushsection .gpumr_chinese, "a"
  .balign 64
  .globl gpumr_chinese_data
  .hidden gpumr_chinese_data
gpumr_chinese_data:
  .incbin ")" GPUMR_CHINESE_DATA R"("
  .popsection
)");

extern "C" const char gpumr_chinese_data[];

namespace gpumr::chinese {
namespace {

struct Reader {
  const char* at;

  template <class T>
  void operator()(T& value) {
    std::memcpy(&value, at, sizeof(T));
    at += BuiltInData::stored_bytes(sizeof(T));
  }
  template <class T>
  void operator()(SideArray<T>& array) {
    std::size_t size = 0;
    (*this)(size);
    array = SideArray<T>({reinterpret_cast<const T*>(at), size}, nullptr);
    at += BuiltInData::stored_bytes(size * sizeof(T));
  }
};

}  // namespace

BuiltInData built_in_data() {
  BuiltInData data;
  data.each_field(Reader{gpumr_chinese_data});
  return data;
}

}  // namespace gpumr::chinese
