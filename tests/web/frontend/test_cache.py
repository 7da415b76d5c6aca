import os

from seed_agents.web.frontend.cache import Shelf


def names(folder):
    return {path.name for path in folder.iterdir() if path.is_dir()}


def use(shelf, name, *, at):
    with shelf.hold(name) as entry:
        pass
    os.utime(entry, (at, at))


def test_the_least_recently_used_go_first(tmp_path):
    shelf = Shelf(tmp_path, keep=2)
    for moment, name in enumerate(["a", "b", "a", "c"]):
        use(shelf, name, at=moment)
    assert names(tmp_path) == {"a", "c"}


def test_a_held_folder_stays_however_old_until_its_last_holder_leaves(tmp_path):
    shelf = Shelf(tmp_path, keep=1)
    with shelf.hold("running") as running:
        (running / "index.html").touch()
        use(shelf, "running", at=0)
        use(shelf, "newer", at=1)
        assert (running / "index.html").exists()
    use(shelf, "newest", at=2)
    assert names(tmp_path) == {"newest"}


def test_the_lease_of_a_dead_process_holds_nothing(tmp_path):
    (tmp_path / "crashed").mkdir()
    (tmp_path / "crashed" / "left.lease").touch()
    os.utime(tmp_path / "crashed", (0, 0))
    use(Shelf(tmp_path, keep=1), "new", at=1)
    assert names(tmp_path) == {"new"}
