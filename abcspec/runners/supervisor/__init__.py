"""Every probe and trial waits for the supervisor to start, so its modules do without the slow imports.

Those are `typing`, `re`, `tempfile`, `shutil`, `threading` and `socket`. Only `client.py` runs in abcspec's process.
"""
