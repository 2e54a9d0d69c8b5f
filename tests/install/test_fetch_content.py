from user_project import SOURCE, assert_counts_words, build_job, call


def test_a_project_fetches_gpumr_and_builds_only_the_library(tmp_path):
    # The working tree, not HEAD, is what is being tested.
    repository = tmp_path / "gpumr.git"
    call("git", "init", "--bare", "--initial-branch=main", repository)
    git = ["git", f"--git-dir={repository}", f"--work-tree={SOURCE}"]
    call(*git, "add", "CMakeLists.txt", "cmake", "kernels", "host", "cuda", cwd=SOURCE)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    call(*git, *author, "commit", "--no-gpg-sign", "--message=Snapshot")

    job = build_job(tmp_path / "user", "job.cpp", f"-DGPUMR_URL={repository.as_uri()}")
    assert_counts_words(job)
    assert not (job.parent / "_deps/gpumr-build/gpumr").exists()
