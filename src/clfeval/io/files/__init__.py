"""Files as people save them become typed columns that know the line each row came from."""

from clfeval.io.files.file_frame import FileFrame, open_file

__all__ = ["FileFrame", "open_file"]
