"""How the files of a format begin."""

import re

DICOM_START = 132


def is_dicom(start: bytes) -> bool:
    """Old files lack the preamble, and begin with one of the first elements of a header."""
    return start[128:DICOM_START] == b"DICM" or bool(
        re.match(
            rb"[\x02\x08]\x00[\x00\x01\x05\x08\x12\x16]\x00([A-Z]{2}.\x00|.\x00{3})", start, re.S
        )
    )


def is_nifti(start: bytes) -> bool:
    return start[344:348] == b"n+1\0" or start[4:8] == b"n+2\0"


def is_metaimage(start: bytes) -> bool:
    return bool(re.search(rb"^\s*(ObjectType|NDims)\s*=", start, re.MULTILINE))
