import numpy as np
import pytest

from coopsim.results import frames
from coopsim.results.frames import read_frame, scan_frames, write_frame

VALUE = {
    "strided": np.arange(12, dtype=np.float32).reshape(3, 4)[:, 1:3],
    "scalar": np.array(2**63, np.uint64),
    "odd": np.array([True, False, True]),
    "empty": np.zeros((0, 3)),
    "text": np.array(["é\n", None, "", "é\n"], object),
}


def test_arrays_come_back_as_they_were(tmp_path):
    with (tmp_path / "frames").open("w+b") as file:
        write_frame(file, ["label\n"], [VALUE])
        file.flush()
        assert [label for label, _, _ in scan_frames(file)] == [["label\n"]]
        [read] = read_frame(file, 0)
    for name, array in VALUE.items():
        np.testing.assert_array_equal(read[name], array, strict=True)


def test_a_frame_cut_or_changed_at_any_byte_is_left_out(tmp_path):
    path = tmp_path / "frames"
    with path.open("wb") as file:
        write_frame(file, ["1"], VALUE)
        first = file.tell()
        write_frame(file, ["2"], VALUE)
    whole = path.read_bytes()
    for place in range(first, len(whole)):
        for damaged in (whole[:place], whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :]):
            path.write_bytes(damaged)
            with path.open("rb") as file:
                assert list(scan_frames(file)) == [(["1"], 0, first)]


@pytest.mark.parametrize("search_size", [7, 2**16])
def test_the_frames_after_a_damaged_one_are_found(tmp_path, monkeypatch, search_size):
    monkeypatch.setattr(frames, "_SEARCH_SIZE", search_size)
    path = tmp_path / "frames"
    with path.open("wb") as file:
        write_frame(file, ["1"], VALUE)
        first = file.tell()
        write_frame(file, ["2"], VALUE)
    whole = path.read_bytes()
    for place in range(first):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        with path.open("rb") as file:
            assert list(scan_frames(file)) == [(["2"], first, len(whole))]
            with pytest.raises(ValueError, match="damaged"):
                read_frame(file, 0)
