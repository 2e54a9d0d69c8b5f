#include "gpumr/host/output/output.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>
#include <filesystem>
#include <map>
#include <thread>

#include "gpumr/tests/support/redirect.hpp"
#include "gpumr/tests/support/scratch.hpp"

namespace gpumr::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using Tree = std::map<std::string, std::string>;

// A job that has written `text` as its first part.
struct Job {
  explicit Job(std::string path, bool overwrite = false, std::string_view text = "new")
      : context({.output = std::move(path), .overwrite = overwrite}),
        output(open_output("part-r-", context)) {
    const auto part = output->open_part(0);
    part->write(text);
    part->close();
  }

  Context context;
  std::unique_ptr<Output> output;
};

class Folder : public ::testing::Test {
 protected:
  // Everything in the scratch folder. A folder or a link has "/" for its content.
  Tree tree() const {
    Tree found;
    for (const auto& entry : fs::recursive_directory_iterator(scratch.path())) {
      found[entry.path().lexically_relative(scratch.path())] =
          fs::is_regular_file(entry.symlink_status()) ? read_file(entry) : "/";
    }
    return found;
  }
  static Tree result(const std::string& text) {
    return {{"out", "/"}, {"out/_SUCCESS", ""}, {"out/part-r-00000", text}};
  }

  Scratch scratch;
  std::string out = scratch / "out";
};

TEST_F(Folder, AppearsWholeAtTheCommit) {
  const Job job(out + "//");
  const auto part = job.output->open_part(2);
  part->write("a");
  part->write("b");
  part->close();
  for (const auto& [name, content] : tree()) EXPECT_EQ(name[0], '.');
  job.output->commit(3);
  Tree expected = result("new");
  expected.insert({{"out/part-r-00001", ""}, {"out/part-r-00002", "ab"}});
  EXPECT_EQ(tree(), expected);
}

TEST_F(Folder, UnopenedPartsMayBeLeftOut) {
  const Job job(out);
  job.output->open_part(7)->close();
  job.output->commit(0);
  Tree expected = result("new");
  expected["out/part-r-00007"] = "";
  EXPECT_EQ(tree(), expected);
}

TEST_F(Folder, ThreadsWriteManyPartsAtOnce) {
  Job job(out);
  job.context.for_each(99, [&](std::size_t index, unsigned) {
    const auto part = job.output->open_part(static_cast<int>(index) + 1);
    part->write(std::to_string(index + 1));
    part->close();
  });
  job.output->commit(100);
  EXPECT_EQ(tree().size(), 102);
  EXPECT_EQ(read_file(out + "/part-r-00099"), "99");
}

TEST_F(Folder, PermissionsFollowTheUmask) {
  const mode_t saved = umask(027);
  Job(out).output->commit(1);
  umask(saved);
  EXPECT_EQ(fs::status(out).permissions(), fs::perms{0750});
  EXPECT_EQ(fs::status(out + "/part-r-00000").permissions(), fs::perms{0640});
}

TEST_F(Folder, MissingParentsAreMadeAndGoWithAFailure) {
  fs::create_directory(scratch / "mine");
  EXPECT_TRUE(fs::exists(Job(scratch / "mine/a/b/out").context.temp_dir()));
  EXPECT_EQ(tree(), (Tree{{"mine", "/"}}));
  Job(scratch / "mine/a/b/out").output->commit(1);
  EXPECT_EQ(read_file(scratch / "mine/a/b/out/part-r-00000"), "new");
}

TEST_F(Folder, ACancelledJobCommitsNothing) {
  {
    Job job(out);
    job.context.cancel().request();
    EXPECT_THROW(job.output->commit(1), Cancelled);
  }
  EXPECT_EQ(tree(), Tree{});
}

TEST_F(Folder, AnExistingPathIsRefusedAtOnce) {
  fs::create_directory(out);
  fs::create_symlink("nowhere", scratch / "link");
  scratch.write("file", "mine");
  const Tree before = tree();
  for (const char* name : {"out", "out/", "link", "file", "file/", "new/../out"}) {
    EXPECT_THAT(error_of([&] { Job job(scratch / name); }), HasSubstr("already exists")) << name;
  }
  EXPECT_THAT(error_of([&] { Job job(scratch / "file/out"); }), HasSubstr("Not a directory"));
  EXPECT_THAT(error_of([&] { Job job("s3://bucket/out"); }), HasSubstr("only local paths"));
  EXPECT_THROW(Job(""), UsageError);
  EXPECT_EQ(tree(), before);
}

TEST_F(Folder, OverwriteKeepsTheOldOutputUntilTheCommit) {
  Job(out, true, "old").output->commit(3);
  const Tree before = tree();
  {
    const Job failed(out, true);
  }
  EXPECT_EQ(tree(), before);
  Job(out + "/", true).output->commit(1);
  EXPECT_EQ(tree(), result("new"));
}

TEST_F(Folder, OverwriteRefusesAnythingButThisCommandsOutput) {
  scratch.write("out/part-r-00000", "old");
  const auto refuses = [&](const std::string& path) {
    const Tree before = tree();
    return error_of([&] { Job job(path, true); }) != "no error" && tree() == before;
  };
  for (const std::string name : {"notes", ".hidden", "part-00000", "part-m-00000", "part-r-0001",
                                 "part-r-00001.bak", "part-r-00001/x", "_SUCCESS/x"}) {
    scratch.write("out/" + name, "mine");
    EXPECT_TRUE(refuses(out)) << name;
    fs::remove_all(out + "/" + name.substr(0, name.find('/')));
  }
  fs::create_symlink("out", scratch / "link");
  for (const char* name :
       {"link", "link/", "link/.", "out/.", "out/part-r-00000", "out/x/..", ""}) {
    EXPECT_TRUE(refuses(scratch / name)) << name;
  }
  fs::create_symlink("part-r-00000", out + "/part-r-00001");
  EXPECT_TRUE(refuses(out));
}

TEST_F(Folder, OverwriteLooksAgainAtTheCommit) {
  Job(out, false, "old").output->commit(1);
  EXPECT_THAT(error_of([&] {
                const Job job(out, true);
                scratch.write("out/notes", "mine");
                job.output->commit(1);
              }),
              HasSubstr("holds notes"));
  Tree expected = result("old");
  expected["out/notes"] = "mine";
  EXPECT_EQ(tree(), expected);
}

TEST_F(Folder, OfRacingJobsExactlyOneWins) {
  for (int round = 0; round < 12; ++round) {
    if (round % 3 != 2) fs::remove_all(out);
    std::vector<std::unique_ptr<Job>> jobs;
    for (const char* text : {"0", "1", "2"}) {
      jobs.push_back(std::make_unique<Job>(out, round % 3 != 0, text));
    }
    std::vector<std::string> errors(jobs.size());
    Context({}).run_workers(jobs.size(), [&](unsigned job) {
      errors[job] = error_of([&] { jobs[job]->output->commit(1); });
      jobs[job].reset();
    });
    const auto winner = std::ranges::find(errors, "no error");
    ASSERT_NE(winner, errors.end());
    EXPECT_EQ(tree(), result(std::to_string(winner - errors.begin())));
    errors.erase(winner);
    EXPECT_THAT(errors, ::testing::Each(HasSubstr("while this job ran")));
  }
}

TEST_F(Folder, WhatAKilledJobLeftIsClearedButALiveJobIsNot) {
  const Job live(scratch / "live");
  const pid_t child = fork();
  if (child == 0) {
    const Job job(out);
    raise(SIGKILL);
  }
  waitpid(child, nullptr, 0);
  EXPECT_EQ(tree().size(), 4);
  Job(out).output->commit(1);
  live.output->commit(1);
  EXPECT_EQ(read_file(scratch / "live/part-r-00000"), "new");
  fs::remove_all(scratch / "live");
  EXPECT_EQ(tree(), result("new"));
}

TEST_F(Folder, StandardOutputAppendsToAFile) {
  {
    const File file = File::open(scratch.write("log", "old "), O_WRONLY | O_APPEND);
    const Redirect redirect(STDOUT_FILENO, file.fd());
    Job("-").output->commit(4);
  }
  EXPECT_EQ(tree(), (Tree{{"log", "old new"}}));
}

TEST(StandardOutput, AClosedPipeEndsTheJob) {
  std::signal(SIGPIPE, SIG_IGN);
  Pipe pipe;
  pipe.reader.close();
  EXPECT_THROW(
      {
        const Redirect redirect(STDOUT_FILENO, pipe.writer.fd());
        Job job("-");
      },
      ClosedPipe);
}

TEST(StandardOutput, AWriteThatNobodyReadsCanBeCancelled) {
  const Pipe pipe;
  std::array<int, 2> ends{};
  ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), 0);
  const std::array sockets{Descriptor(ends[0]), Descriptor(ends[1])};
  for (const int fd : {pipe.writer.fd(), sockets[0].get()}) {
    Context context({});
    const std::jthread canceller([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      context.cancel().request();
    });
    EXPECT_THROW(
        {
          const Redirect redirect(STDOUT_FILENO, fd);
          open_output("part-", context)->open_part(0)->write(std::string(8 << 20, 'x'));
        },
        Cancelled);
    EXPECT_EQ(fcntl(fd, F_GETFL) & O_NONBLOCK, 0);
  }
}

}  // namespace
}  // namespace gpumr::testing
