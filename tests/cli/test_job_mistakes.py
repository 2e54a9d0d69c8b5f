"""A mistake in a job's shape gives one short compiler message."""

import re
import subprocess

RIGHT = """
#include <gpumr/gpumr.hpp>
struct Right {
  using Key = gpumr::Text;
  using Value = int;
  void map(gpumr::Text line, auto& emit) const { emit(line, 1); }
};
struct Final final : Right {
  struct Value { std::optional<long> id; std::array<double, 1000> weights; };
  auto combine(auto a, auto) const { return a; }
  int partition(auto, int) const { return 0; }
};
static_assert(gpumr::Job<Final>);
"""

MISTAKES = {
    "std::unique_ptr<int> table;": "must be copyable",
    "using Key = std::string;": "a job needs `using Key =`",
    "using Key = __int128;": "a job needs `using Key =`",
    "using Value = std::string;": "a job needs `using Value =`",
    "using Value = std::string_view;": "holds no pointer",
    "struct Value { int year; gpumr::Text title; };": "holds no pointer",
    "struct Value { char tag[3]; struct { long id; const char* name; } row; };": "holds no pointer",
    "void map(gpumr::Text, auto&) {}": "void map(gpumr::Text, Emit&) const",
    "int combine(int a) const { return a; }": "combine must be",
    "using Value = __int128; static constexpr gpumr::Sum combine{};": "combine must be",
    "int partition(Key) const { return 0; }": "partition must be",
    "void reduce(Key, auto&) const {}": "reduce must be",
    "void reduce(Key, auto&, auto) const {}": "reduce must be",
    "int reducers = 4;": "reducers must be",
    "static constexpr int reducers = -1;": "reducers must be",
    "static constexpr int reducers = 0; static constexpr gpumr::Sum combine{};": "has no combine",
}


def test_each_mistake_has_one_message(build):
    source = RIGHT + "".join(
        f"struct Job{at} : Right {{ {mistake} }};\n"
        f"auto report{at} = gpumr::run(Job{at}{{}}, {{}});\n"
        for at, mistake in enumerate(MISTAKES)
    )
    compiler = re.search(r"CMAKE_CXX_COMPILER:\w+=(.*)", (build / "CMakeCache.txt").read_text())[1]
    command = [compiler, "-std=gnu++20", "-fsyntax-only", f"-I{build}/include", "-xc++", "-"]
    output = subprocess.run(
        command, input=source, capture_output=True, text=True, check=False
    ).stderr
    errors = re.findall("error: (.*)", output)
    assert len(errors) == len(MISTAKES), output
    for error, message in zip(errors, MISTAKES.values(), strict=True):
        assert message in error, output
    assert output.count("\n") <= 12 * len(MISTAKES), output
