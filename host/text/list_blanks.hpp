// What may stand unseen beside a word in a user's list.
#pragma once

namespace gpumr {

// Controls and spaces, the no-break space of pasted web pages, the ideographic one of Chinese
// keyboards, and the byte order mark that `cat` leaves in the middle of a file.
constexpr bool is_list_blank(char32_t code) {
  return code <= ' ' || code == 0xA0 || code == 0x3000 || code == 0xFEFF;
}

}  // namespace gpumr
