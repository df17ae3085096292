import io
import zipfile

from abcspec.analysis.folders.archives import members


def test_a_zip_member_that_cannot_be_unpacked_in_part_is_left_out():
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for kind in (zipfile.ZIP_STORED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA, zipfile.ZIP_DEFLATED):
            archive.writestr(f"{kind}.txt", f"packed by {kind}", kind)
    assert members("all.zip", data.getvalue()) == [b"packed by 0", b"packed by 8"]
