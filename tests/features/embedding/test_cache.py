import pytest

from fenlei import InputError
from fenlei.features.embedding.cache import VectorCache, shared_cache


def test_it_lasts_and_only_its_owner_may_read_it(tmp_path):
    VectorCache(tmp_path / "new" / "cache", 10**6).put({b"a": b"1"})
    assert VectorCache(tmp_path / "new" / "cache", 10**6).get([b"a", b"b"]) == {b"a": b"1"}
    assert (tmp_path / "new" / "cache").stat().st_mode & 0o077 == 0


def test_the_oldest_entries_make_room(tmp_path):
    cache, keys = VectorCache(tmp_path / "cache", 500_000), [b"%d" % number for number in range(1500)]
    for start in range(0, len(keys), 300):
        cache.put(dict.fromkeys(keys[start : start + 300], bytes(1000)))
    assert (tmp_path / "cache").stat().st_size <= 500_000
    kept = list(cache.get(keys))
    assert len(kept) > 200 and kept == keys[-len(kept) :]


@pytest.mark.parametrize("trouble", ["damaged", "unwritable", "turned off"])
def test_without_a_file_it_still_serves_one_run(tmp_path, trouble):
    file = tmp_path / "cache"
    if trouble != "turned off":
        file.write_text("not a database, and not a folder" * 50)
    cache = VectorCache(file / "below" if trouble == "unwritable" else file, 0 if trouble == "turned off" else 10**6)
    cache.put({b"a": b"1"})
    assert cache.get([b"a"]) == {b"a": b"1"}
    assert file.exists() == (trouble == "unwritable")


@pytest.mark.parametrize("size", ["lots", "-1", "inf"])
def test_a_bad_size_gets_a_message(monkeypatch, size):
    monkeypatch.setenv("FENLEI_CACHE_GB", size)
    with pytest.raises(InputError, match="FENLEI_CACHE_GB"):
        shared_cache()
