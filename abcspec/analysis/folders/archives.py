"""The small files inside a zip or tar archive. Nothing is written to disk."""

import io
from itertools import islice

ARCHIVES = (".zip", ".tar", ".tgz", ".tar.gz")
_MOST_MEMBERS = 200
_LARGEST_MEMBER = 1 << 18
_MOST_UNPACKED = 1 << 25


def members(name: str, data: bytes) -> list[bytes]:
    """Nothing for an archive that is damaged or encrypted."""
    import gzip
    import tarfile
    import zipfile
    import zlib

    try:
        if name.endswith(".zip"):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                # Some releases of zipfile unpack the other kinds whole, however little is asked for.
                safe = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
                entries = (entry for entry in archive.infolist()[:_MOST_MEMBERS] if entry.compress_type in safe)
                return [archive.open(entry).read(_LARGEST_MEMBER) for entry in entries]
        plain = gzip.GzipFile(fileobj=io.BytesIO(data)).read(_MOST_UNPACKED) if name.endswith("gz") else data
        with tarfile.open(fileobj=io.BytesIO(plain), mode="r:") as tar:
            streams = (tar.extractfile(entry) for entry in islice(tar, _MOST_MEMBERS) if entry.isreg())
            return [stream.read(_LARGEST_MEMBER) for stream in streams if stream]
    except (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, tarfile.TarError, zlib.error):
        return []
