from user_project import assert_counts_words, build_job, reusing_objects, snapshot


def test_a_project_fetches_gpumr_and_builds_only_the_library(tmp_path):
    # The files that are compiled alone are enough to show that the options are right.
    reuse = reusing_objects(tmp_path, "*/Unity/*")
    job = build_job(tmp_path / "user", "job.cpp", f"-DGPUMR_URL={snapshot(tmp_path)}", f"-D{reuse}")
    assert_counts_words(job)
    assert not (job.parent / "_deps/gpumr-build/gpumr").exists()
