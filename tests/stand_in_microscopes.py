"""The least files that the readers of microscopes' formats accept. Planes are (channel, y, x)."""

import struct

import numpy as np
import zarr


def write_ome_zarr(path, planes, names=(), size=None, *, version="0.5", axes="cyx", **options):
    """Three levels, each the means of the one before."""
    group = zarr.open_group(path, mode="w", zarr_format=2 if version == "0.4" else 3)
    options = {"chunks": (1,) * (planes.ndim - 2) + (32, 32)} | options
    datasets = []
    for number in range(3):
        group.create_array(str(number), data=planes, **options)
        scale = [1.0] * (planes.ndim - 2) + [(size or 1) * 2.0**number] * 2
        steps = [{"type": "scale", "scale": scale}]
        datasets.append({"path": str(number), "coordinateTransformations": steps})
        planes = halved(planes)
    space = {"type": "space"} | ({"unit": "micrometer"} if size else {})
    kinds = {"c": {"type": "channel"}, "t": {"type": "time"}}
    multiscale = {"axes": [{"name": a, **kinds.get(a, space)} for a in axes], "datasets": datasets}
    header = {"multiscales": [multiscale], "omero": {"channels": [{"label": n} for n in names]}}
    (multiscale if version == "0.4" else header)["version"] = version
    group.attrs.update(header if version == "0.4" else {"ome": header})
    return path


def halved(planes):
    *others, rows, columns = planes.shape
    even = planes[..., : rows // 2 * 2, : columns // 2 * 2]
    return even.reshape(*others, rows // 2, 2, -1, 2).mean((-1, -3)).astype(planes.dtype)


def write_czi(path, planes, names=(), size=None, *, axis="C", tiles=None):
    """`tiles` are (pixels, place, shrinkage), with the place by axis. Colours are blue first."""

    def segment(kind, content):
        return struct.pack("<16sqq", kind, len(content), len(content)) + content

    body, entries = b"", []
    for pixels, place, factor in tiles or [(p, {axis: n}, 1) for n, p in enumerate(planes)]:
        stored = {"X": pixels.shape[1], "Y": pixels.shape[0]}
        place = {"X": 0, "Y": 0, "C": 0} | place
        kind = 3 if pixels.ndim == 3 else pixels.itemsize - 1
        entry = struct.pack(
            "<2siqiiB5xi", b"DV", kind, 544 + len(body), 0, 0, factor > 1, len(place)
        )
        for name, start in place.items():
            length = round(stored[name] * factor) if name in stored else 1
            entry += struct.pack("<4siifi", name.encode(), start, length, 0, stored.get(name, 1))
        head = (struct.pack("<iiq", 0, 0, pixels.nbytes) + entry).ljust(256, b"\0")
        body += segment(b"ZISRAWSUBBLOCK", head + pixels.tobytes())
        entries.append(entry)
    channels = "".join(f'<Channel Id="Channel:{n}" Name="{name}"/>' for n, name in enumerate(names))
    scales = "".join(
        f'<Distance Id="{a}"><Value>{(size or 0) / 1e6}</Value></Distance>' for a in "XY"
    )
    xml = (
        f"<ImageDocument><Metadata><Scaling><Items>{scales}</Items></Scaling><Information><Image>"
        f"<Dimensions><Channels>{channels}</Channels></Dimensions></Image></Information>"
        "</Metadata></ImageDocument>"
    ).encode()
    metadata = segment(b"ZISRAWMETADATA", struct.pack("<i252x", len(xml)) + xml)
    directory = segment(b"ZISRAWDIRECTORY", struct.pack("<i124x", len(entries)) + b"".join(entries))
    starts = 544 + len(body) + len(metadata), 544 + len(body)
    header = segment(b"ZISRAWFILE", struct.pack("<ii44xqq", 1, 0, *starts).ljust(512, b"\0"))
    path.write_bytes(header + body + metadata + directory)
    return path


def write_nd2(path, planes, names=(), size=None, *, depth=1, claimed=None):
    """Three planes without names are a colour camera's."""

    def encoded(name, value):
        key = f"{name}\0".encode("utf-16-le")
        if isinstance(value, dict):
            items = b"".join(encoded(*item) for item in value.items())
            head = struct.pack("<IQ", len(value), 14 + len(key) + len(items))
            kind, content = 11, head + items + bytes(8 * len(value))
        elif isinstance(value, str):
            kind, content = 8, f"{value}\0".encode("utf-16-le")
        else:
            kind, code = {bool: (1, "?"), int: (3, "<I"), float: (6, "<d")}[type(value)]
            content = struct.pack(code, value)
        return bytes([kind, len(key) // 2]) + key + content

    def chunk(name, content, room=4064):
        return (
            struct.pack("<IIQ", 0x0ABECEDA, room, len(content)) + name.ljust(room, b"\0") + content
        )

    count, (rows, columns) = len(planes), claimed or planes.shape[1:]
    stains = [{"sDescription": name, "uiCompCount": 1} for name in names]
    pixels = np.moveaxis(planes if names else planes[::-1], 0, -1).reshape(planes.shape[1], -1)
    frame = np.pad(pixels, [(0, 0), (0, -pixels.shape[1] % 4)])  # Rows are padded.
    attributes = {
        "uiWidth": columns,
        "uiHeight": rows,
        "uiWidthBytes": frame[0].nbytes,
        "uiComp": count,
        "uiSequenceCount": depth,
        **dict.fromkeys(["uiBpcInMemory", "uiBpcSignificant"], 8 * planes.itemsize),
    }
    stains = stains or [{"sDescription": "Brightfield", "uiCompCount": count}]
    probe = {"pFluorescentProbe": {"m_sName": ""}}
    picture = {
        "bCalibrated": bool(size),
        "dCalibration": float(size or 0),
        "sPicturePlanes": {
            "uiCount": len(stains),
            "sPlaneNew": {f"a{n}": stain | probe for n, stain in enumerate(stains)},
        },
    }
    loop = {"eType": 4, "uLoopPars": {"uiCount": depth, "dZStep": 1.0}}
    chunks = {
        b"ImageAttributesLV!": encoded("SLxImageAttributes", attributes),
        b"ImageMetadataSeqLV|0!": encoded("SLxPictureMetadata", picture),
        **({b"ImageMetadataLV!": encoded("SLxExperiment", loop)} if depth > 1 else {}),
        **{b"ImageDataSeq|%d!" % n: bytes(8) + frame.tobytes() for n in range(depth)},
    }
    content, index = chunk(b"ND2 FILE SIGNATURE CHUNK NAME01!", b"Ver3.0".ljust(64, b"\0"), 32), b""
    for name, part in chunks.items():
        index += name + struct.pack("<QQ", len(content), len(part))
        content += chunk(name, part, 4072)
    index += b"ND2 CHUNK MAP SIGNATURE 0000001!" + struct.pack("<Q", len(content))
    path.write_bytes(content + chunk(b"ND2 FILEMAP SIGNATURE NAME 0001!", index))
    return path


def write_lif(path, planes, names=(), size=None, *, series=(("Image", None),), claimed=None):
    """Each series has a name, and maybe the number of a further axis of two: 3 is z, 10 tiles."""

    def dimension(number, count, stride, step):
        return (
            f'<DimensionDescription DimID="{number}" NumberOfElements="{count}" Origin="0" '
            f'Length="{(count - 1) * step}" Unit="m" BytesInc="{stride}" BitInc="0"/>'
        )

    (rows, columns), step = claimed or planes.shape[1:], size / 1e6 if size else 1
    plane = rows * columns * planes.itemsize
    channels = "".join(
        f'<ChannelDescription DataType="0" ChannelTag="0" Resolution="{8 * planes.itemsize}" '
        'NameOfMeasuredQuantity="" Min="0" Max="1" Unit="" LUTName="Gray" IsLUTInverted="0" '
        f'BytesInc="{number * plane}" BitInc="0"><ChannelProperty><Key>DyeName</Key>'
        f"<Value>{name}</Value></ChannelProperty></ChannelDescription>"
        for number, name in enumerate(names or [""] * len(planes))
    )
    elements, blocks = "", b""
    for number, (name, axis) in enumerate(series):
        dimensions = dimension(1, columns, planes.itemsize, step)
        dimensions += dimension(2, rows, columns * planes.itemsize, step)
        dimensions += dimension(axis, 2, plane * len(planes), 1) if axis else ""
        content, key = planes.tobytes() * (2 if axis else 1), f"MemBlock_{number}"
        elements += (
            f'<Element Name="{name}"><Data><Image><ImageDescription><Channels>{channels}</Channels>'
            f"<Dimensions>{dimensions}</Dimensions></ImageDescription></Image></Data>"
            f'<Memory Size="{len(content)}" MemoryBlockID="{key}"/></Element>'
        )
        blocks += struct.pack("<IIBQBI", 112, 14 + 2 * len(key), 42, len(content), 42, len(key))
        blocks += key.encode("utf-16-le") + content
    xml = (
        '<LMSDataContainerHeader Version="2"><Element Name="Project">'
        f"<Children>{elements}</Children></Element></LMSDataContainerHeader>"
    )
    head = struct.pack("<IIBI", 112, 2 * len(xml) + 5, 42, len(xml))
    path.write_bytes(head + xml.encode("utf-16-le") + blocks)
    return path
