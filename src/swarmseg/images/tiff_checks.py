"""Whether a TIFF is whole. tifffile fills in pages and rows that are missing, and only logs it."""

import math
import struct

import numpy as np
from tifffile import COMPRESSION, TIFF, TiffFile, TiffFrame, TiffPage, TiffPageSeries

from swarmseg.errors import InputError
from swarmseg.images import limits

_BEST_RATIOS: dict[int, int] = {
    COMPRESSION.NONE: 1,
    COMPRESSION.PACKBITS: 64,
    COMPRESSION.LZW: 2**12,
    COMPRESSION.DEFLATE: limits.BEST_DEFLATION,
    COMPRESSION.ADOBE_DEFLATE: limits.BEST_DEFLATION,
    COMPRESSION.LZMA: 2**13,
    COMPRESSION.ZSTD: 2**15,
}


def check_is_whole(tiff: TiffFile, series: TiffPageSeries) -> None:
    # What is left of a chain of pages may pass for some of the channels.
    tiff.filehandle.seek(tiff.pages.next_page_offset or 0)
    link = tiff.filehandle.read(tiff.tiff.offsetsize)
    is_broken = not tiff.is_ndpi and link != bytes(tiff.tiff.offsetsize)
    if is_broken and struct.unpack(tiff.tiff.offsetformat, link)[0] + 2 > tiff.filehandle.size:
        raise InputError("the file is cut off")
    # ImageJ may give only its first plane a page, and tifffile then offers that one alone.
    if (tiff.imagej_metadata or {}).get("images", 0) * series.keyframe.size > series.size:
        raise InputError("the file is cut off")
    for level in series.levels:
        keyframe = level.keyframe
        limits.check_size(keyframe.imagelength, keyframe.imagewidth, keyframe.samplesperpixel)
        limits.check_piece(keyframe.tilelength, keyframe.tilewidth)
        for page in level.pages:
            if page is None:
                raise InputError("the file is cut off, or a file that belongs with it is missing")
            _check_segments(page, keyframe)
            ends = np.add(page.dataoffsets, page.databytecounts)
            if page.parent is tiff and ends.max() > tiff.filehandle.size:
                raise InputError("the file is cut off")
        if keyframe.compression == COMPRESSION.NONE and level.dataoffset is not None:
            stored = tiff.filehandle.size - level.dataoffset
            needed = level.size * keyframe.bitspersample // 8
            limits.check_is_stored(needed, stored, is_deflated=False)
    if series.keyframe.parent is tiff:
        _check_last_segment(tiff, series.keyframe)


def _check_segments(page: TiffPage | TiffFrame, keyframe: TiffPage) -> None:
    """Scanners leave out blank tiles. Strips are empty only if the writer was interrupted."""
    counts = np.array(page.databytecounts)
    if len(counts) < math.prod(keyframe.chunked):
        raise InputError("it is damaged or cut off: its header claims more pixels than it holds")
    if not (counts.any() if keyframe.is_tiled else counts.all()):
        raise InputError("the file is cut off")
    if ratio := _BEST_RATIOS.get(keyframe.compression):
        needed = keyframe.size * keyframe.bitspersample // 8 * np.count_nonzero(counts)
        stored = int(counts.sum()) * ratio
        limits.check_is_stored(int(needed) // len(counts), stored, is_deflated=False)


def _check_last_segment(tiff: TiffFile, page: TiffPage) -> None:
    """Compressed, its length does not show whether it reaches the image's last row."""
    if page.compression not in _BEST_RATIOS or page.is_contiguous or page.fillorder != 1:
        return
    height, width = page.chunks[:2] if page.tiledepth == 1 else (1, 1)
    rows, columns = (page.imagelength - 1) % height + 1, (page.imagewidth - 1) % width + 1
    limits.check_piece(rows, columns)
    samples = page.samplesperpixel if page.planarconfig == 1 else 1
    index = math.prod(page.chunked) - 1
    tiff.filehandle.seek(page.dataoffsets[index])
    if encoded := tiff.filehandle.read(page.databytecounts[index]):
        stored = len(TIFF.DECOMPRESSORS[page.compression](encoded))
        needed = rows * columns * samples * page.bitspersample // 8
        limits.check_is_stored(needed, stored, is_deflated=False)
