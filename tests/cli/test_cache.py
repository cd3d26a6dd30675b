def test_a_folder_that_is_no_cache_is_not_pruned(project):
    precious = project.write("mine/envs/work/notes.txt", "keep")
    project.run("cache", "--prune", "0", "--cache-dir", "mine")
    assert precious.exists()
