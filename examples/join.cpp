// A reduce-side join with a secondary sort. Files whose names start with "customers" have lines of
// "id,name", and the others "id,date,item". The result is each customer's orders, oldest first.
#include <gpumr/gpumr.hpp>
#include <string>

struct Join {
  enum Table : std::uint8_t { kCustomers, kOrders };

  using Key = std::int64_t;
  // Values are sorted, so the customer comes first, and then the orders by date.
  using Value = std::tuple<std::uint8_t, gpumr::Text, gpumr::Text>;
  static constexpr std::array counters{"orders with no customer"};

  template <class Emit>
  GPUMR_HD void map(gpumr::Text line, const gpumr::Position& where, Emit& emit) const {
    Key id = 0;
    if (!gpumr::parse(gpumr::take_field(line, ','), id)) return emit.fail();
    if (where.file.substr(where.file.rfind('/') + 1).starts_with("customers")) {
      emit(id, {kCustomers, gpumr::Text(), line});
    } else {
      const gpumr::Text date = gpumr::take_field(line, ',');
      emit(id, {kOrders, date, line});
    }
  }

  void reduce(Key id, auto& rows, auto& emit) const {
    bool known = false;
    std::string name;
    for (const auto& [table, date, text] : rows) {
      if (table == kCustomers) {
        known = true;
        name = text.str();
      } else if (known) {
        emit(id, name, date, text);
      } else {
        emit.count("orders with no customer");
      }
    }
  }
};

int main(int argc, char** argv) { return gpumr::run_main(Join{}, argc, argv); }
