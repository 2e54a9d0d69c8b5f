// Standard input, pipes and special files.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <thread>

#include "gpumr/tests/input/fixture.hpp"
#include "gpumr/tests/support/redirect.hpp"

namespace gpumr::testing {
namespace {

TEST_F(Input, RedirectedInputIsReadFromWhereItStands) {
  for (const std::string& rest : Texts{kBom + "a b\nc", through("gzip", kBom + "a b\nc")}) {
    for (const std::size_t bytes : {1, 4096}) {
      const File file = File::open(scratch.write("a", "header\n" + rest), O_RDONLY);
      lseek(file.fd(), 7, SEEK_SET);
      const Redirect redirect(STDIN_FILENO, file.fd());
      EXPECT_EQ(check({"-"}, {kBom + "a b\nc"}, {kCutAtWords, {bytes}}), "");
      EXPECT_EQ(lseek(file.fd(), 0, SEEK_CUR), 7 + rest.size());
    }
  }
}

TEST_F(Input, APipeMayDeliverOneByteAtATime) {
  std::mt19937 random(4);
  const std::string text = random_text(random, 4000);
  for (const char* codec : {"cat", "gzip", "zstd", "bzip2", "xz -1"}) {
    const std::string bytes = through(codec, text) + through(codec, text);
    Pipe pipe(O_DIRECT);  // each read gets one write
    const Redirect redirect(STDIN_FILENO, pipe.reader.fd());
    const std::jthread writer([&] {
      for (const char& byte : bytes) EXPECT_EQ(write(pipe.writer.fd(), &byte, 1), 1);
      pipe.writer.close();
    });
    EXPECT_EQ(check({"-"}, {text + text}, {kCutAtWords, {300}, 2}), "") << codec;
  }
}

TEST_F(Input, AFifoIsReadOnceItsWriterComes) {
  const std::string path = scratch / "fifo";
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  const std::jthread writer([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    scratch.write("fifo", "late words");
  });
  EXPECT_EQ(check(path, "late words"), "");
}

TEST_F(Input, ProcessSubstitutionMayHaveEndedAlready) {
  Pipe pipe;
  pipe.writer.write("a b", Cancel());
  pipe.writer.close();
  EXPECT_EQ(check("/dev/fd/" + std::to_string(pipe.reader.fd()), "a b"), "");
}

TEST_F(Input, ACancelEndsTheWaitForAFifo) {
  const std::string path = scratch / "fifo";
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  Cancel cancel;
  options.cancel = &cancel;
  const std::jthread canceller([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    cancel.request();
  });
  EXPECT_THROW(read({{path}}, {.threads = 3}), Cancelled);
}

TEST_F(Input, AWordThatNeverEndsIsRefused) {
  EXPECT_THAT(failure("/dev/zero"),
              HasSubstr("/dev/zero: the word at byte 0 is longer than the limit of 16 MiB"));
  options.memory = 64 * kMiB;
  EXPECT_THAT(failure("/dev/zero", {kCutAtLines}), HasSubstr("longer than the limit of 256 MiB"));
}

TEST_F(Input, FilesWhoseSizeMeansNothingAreRead) {
  const std::string online = "/sys/devices/system/cpu/online";
  if (std::filesystem::exists(online)) {
    EXPECT_EQ(check({online}, {read_file(online)}, {kCutAtWords, {100}}), "");
  }
  EXPECT_EQ(check("/proc/sys/kernel/ostype", "Linux\n"), "");
}

}  // namespace
}  // namespace gpumr::testing
