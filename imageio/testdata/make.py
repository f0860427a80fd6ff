"""Writes the files in this folder with other people's encoders, and lists them in cases.json.

Every picture is 21 x 19. Component or page k holds offset + gain * (pattern(k) % modulo).
Run it here, with numpy, tifffile, imagecodecs, pydicom and pillow installed.
"""
import json
import os
import struct
from typing import Any

import imagecodecs
import numpy as np
import pydicom
import tifffile
from PIL import Image

W, H = 21, 19
Y, X = np.mgrid[:H, :W]
HOLE = X >= 18
cases: dict[str, Any] = {}


def pattern(k: int = 0) -> Any:
    return 3 * X + 5 * Y + 7 * k + X * Y % 4


def stack(n: int) -> Any:
    return np.stack([pattern(k) for k in range(n)])


def case(name: str, **expected: Any) -> str:
    cases[name] = expected
    return name


def tif(name: str, data: Any, expected: dict | None = None, **options: Any) -> None:
    expected = expected or {}
    options.setdefault("photometric", "rgb" if expected.get("colour") else "minisblack")
    options.setdefault("metadata", None)
    tifffile.imwrite(case(name + ".tif", **expected), data, software=False, **options)


def npy(name: str, data: Any, **expected: Any) -> None:
    np.save(case(name + ".npy", **expected), data)


def raw(name: str, data: bytes | bytearray, **expected: Any) -> None:
    with open(case(name, **expected), "wb") as file:
        file.write(data)


def retag(name: str, **values: Any) -> None:
    with tifffile.TiffFile(name, mode="r+") as file:
        for tag, value in values.items():
            file.pages.first.tags[tag].overwrite(value)


def grid(order: str, **sizes: int) -> list:
    """The channel, slice and time of each page; order names the slowest axis first."""
    return [[dict(zip(order, i)).get(axis, 0) + 1 for axis in "CZT"] for i in np.ndindex(*(sizes[a] for a in order))]


grey, rgb = pattern().astype("u1"), np.dstack(stack(3)).astype("u1", order="C")
alpha = np.where(HOLE, 0, np.where(Y < 5, 85, 255)).astype("u1")
deep, colour, tiles = pattern().astype("u2") * 300, {"colour": True}, {"tile": (16, 16)}
bits = pattern() % 2 == 1

# TIFF: number types
tif("u8_strips", grey, rowsperstrip=4)
tif("u16_be_tiled", deep, {"gain": 300}, byteorder=">", **tiles)
tif("i8", (pattern() - 100).astype("i1"), {"offset": -100})
tif("i16_big", (pattern() * 300 - 30000).astype("i2"), {"gain": 300, "offset": -30000}, bigtiff=True, byteorder=">")
tif("u1", bits, {"modulo": 2})
tif("u4", grey % 16, {"modulo": 16}, bitspersample=4)
tif("u12", grey.astype("u2") * 20, {"gain": 20}, bitspersample=12)
tif("u32_low_contrast", (pattern() + 3_000_000_001).astype("u4"), {"offset": 3_000_000_001})
tif("i32_lzw", (pattern() - 70000).astype("i4"), {"offset": -70000}, compression="lzw", predictor=2)
tif("i64_be", (pattern() - 2**50).astype("i8"), {"offset": -(2**50)}, byteorder=">")
tif("f16", pattern().astype("f2") / 4, {"gain": 0.25})
tif("f32_nan", np.where(HOLE, np.nan, pattern() / 8).astype("f4"), {"gain": 0.125, "hole": True})
tif("f64_tiny", pattern() * 1e-200, {"gain": 1e-200, "tolerance": 1e-4})
tif("f64_low_contrast", 1e9 + pattern() / 1024, {"gain": 1 / 1024, "offset": 1e9})
tif("no_data", np.where(HOLE, -9999.9, pattern()).astype("f4"), {"hole": True}, extratags=[(42113, "s", 0, "-9999.9")])
tif("no_data_f64", np.where(HOLE, -1e308, pattern()), {"hole": True}, extratags=[(42113, "s", 0, "-1e308")])

# TIFF: compression
tif("lzw_predictor_be", deep, {"gain": 300}, compression="lzw", predictor=2, byteorder=">", rowsperstrip=5)
tif("deflate_tiled_rgb", rgb, colour, compression="zlib", predictor=2, **tiles)
tif("zstd_float_predictor", rgb.astype("f4"), colour, compression="zstd", predictor=3, byteorder=">", rowsperstrip=8)
tif("packbits", np.full_like(grey, 9), {"modulo": 1, "offset": 9}, compression="packbits")
tif("packbits_literal", grey, compression="packbits")
lossy = {"compression": "jpeg", "compressionargs": {"level": 100}}
tif("jpeg_grey_tiled", grey, {"tolerance": 2}, **lossy, **tiles)
tif("jpeg_ycbcr", rgb, {"colour": True, "tolerance": 4}, rowsperstrip=16, **lossy)
inks = np.dstack([255 - rgb, 0 * grey])
Image.fromarray(rgb).save(case("jpeg_tables.tif", colour=True, tolerance=2), compression="jpeg", quality=100)
Image.frombytes("CMYK", (W, H), inks.tobytes()).save(case("jpeg_cmyk.tif", colour=True, tolerance=2), compression="jpeg", quality=100)
for scheme in "group3", "group4":
    Image.fromarray(bits).save(case(scheme + ".tif", modulo=2), compression=scheme, strip_size=24)
Image.fromarray(bits).save(case("group3_2d.tif", modulo=2), compression="group3", tiffinfo={292: 5})
Image.fromarray(bits).save(case("ccitt_rle.tif", modulo=2), compression="tiff_ccitt")
Image.fromarray(bits).save(case("fill_order.tif", modulo=2), compression="group4", tiffinfo={266: 2})

# TIFF: colours
tif("min_is_white", 255 - grey, photometric="miniswhite")
tif("rgb16_planar", stack(3).astype("u2"), colour, planarconfig="separate", rowsperstrip=7)
tif("rgb_planar_lzw_tiled", stack(3).astype("u1"), colour, planarconfig="separate", compression="lzw", **tiles)
tif("rgba", np.dstack([rgb, alpha]), {"colour": True, "hole": True}, extrasamples=["unassalpha"])
coverage = np.where(HOLE, 0, np.where(Y < 5, 0.25, 1))
tif("grey_premultiplied", np.dstack([pattern() * coverage, coverage]), {"hole": True}, extrasamples=["assocalpha"])
tif("cmyk", np.dstack([255 - rgb, 0 * grey + 170]), {"colour": True, "gain": 1 / 3}, photometric="separated")
lut = (255 - np.arange(256) + np.array([[0], [7], [14]])).clip(0, 255).astype("u2") * 257
tif("palette", 255 - grey, colour, photometric="palette", colormap=lut)
Image.fromarray(rgb).convert("YCbCr").save(case("ycbcr.tif", colour=True, tolerance=3))

# TIFF: pages and metadata
pages = stack(12).astype("u1")
tif("pages", pages[:2], {"pages": 2})
samples = {"pages": 3, "positions": [[1, 0, 0], [2, 0, 0], [3, 0, 0]]}
tif("samples_planar", pages[:3], samples, planarconfig="separate")
tif("samples_interleaved", rgb, samples, planarconfig="contig")
tif("imagej_hyperstack", pages.reshape(2, 3, 2, H, W), {"pages": 12, "aspect": 2, "positions": grid("TZC", T=2, Z=3, C=2)},
    imagej=True, resolution=(4, 2), metadata={"axes": "TZCYX", "unit": "um"})
tif("imagej_one_directory", pages[:3], {"pages": 3, "positions": grid("Z", Z=3)}, imagej=True, truncate=True, metadata={"axes": "ZYX"})
tif("tifffile_one_directory", pages[:3], {"pages": 3}, truncate=True, metadata={})
tif("metamorph", pages[:3], {"pages": 3}, truncate=True, metadata={}, extratags=[(33629, 5, 3, [0, 1] * 3)])
retag("metamorph.tif", ImageDescription="")
tif("imagej_lut", grey, photometric="palette", colormap=lut, description="ImageJ=1.54\n")
tif("imagej_inverted", grey, photometric="miniswhite", description="ImageJ=1.54\n")
tif("imagej_stale", grey, description="ImageJ=1.54\nimages=12\nslices=12\n")
tif("imagej_units", grey, {"aspect": 4}, resolution=(1, 250), description="ImageJ=1.54\nunit=nm\nyunit=micron\n")
tif("imagej_kymograph", grey, resolution=(1, 5), description="ImageJ=1.54\nunit=micron\nyunit=sec\n")
tif("hyperstack.ome", pages.reshape(2, 2, 3, H, W), {"pages": 12, "aspect": 0.5, "positions": grid("CTZ", C=2, T=2, Z=3)},
    metadata={"axes": "CTZYX", "PhysicalSizeX": 1, "PhysicalSizeY": 500, "PhysicalSizeYUnit": "nm", "UUID": "urn:uuid:1"})
tif("rounded_resolution", grey, resolution=((2999994, 10000), (300, 1)))
tif("unset_resolution", grey, resolution=(72, 1))
with tifffile.TiffWriter(case("pyramid.tif")) as writer:
    writer.write(grey[::4, ::4], subfiletype=1, metadata=None)
    writer.write(grey, subifds=1, metadata=None)
    writer.write(grey[::2, ::2], subfiletype=1, metadata=None)
with tifffile.TiffWriter(case("aperio.tif")) as writer:
    writer.write(grey, description="Aperio Image Library", metadata=None)
    writer.write(grey[::2, ::2], metadata=None)
stored = {2: grey[:, ::-1], 3: grey[::-1, ::-1], 4: grey[::-1], 5: grey.T, 6: np.rot90(grey), 7: grey[::-1, ::-1].T, 8: np.rot90(grey, -1)}
for tag, data in stored.items():
    tif(f"orientation{tag}", data, {"aspect": 2 if tag < 5 else 0.5}, resolution=(600, 300), compression="zlib", rowsperstrip=8,
        extratags=[(274, "H", 1, tag)])

# TIFF: refusals
tif("lzma", grey, {"error": "LZMA"}, compression="lzma")
tif("complex", grey.astype("c8")[:2, :2], {"error": "complex"})
tif("lab", rgb[:2, :2], {"error": "Lab"}, photometric="cielab")
tif("dng", grey[:2, :2], {"error": "camera raw"}, extratags=[(50706, "B", 4, (1, 4, 0, 0))])
tif("huge_deflate", grey, {"error": "60000 x 60000"}, compression="zlib")
retag("huge_deflate.tif", ImageWidth=60000, ImageLength=60000, RowsPerStrip=60000)
tif("too_wide", grey, {"error": "limit"})
retag("too_wide.tif", ImageWidth=2**20 + 1)

# NPY
npy("bool", bits, modulo=2)
npy("i2_be_fortran", np.asfortranarray((pattern() - 50).astype(">i2")), offset=-50)
npy("u8_low_contrast", pattern().astype("u8") + 2**52, offset=2**52)
npy("rgb", rgb, colour=True)
npy("rgba_fortran", np.asfortranarray(np.dstack([rgb, alpha])), colour=True, hole=True)
npy("stack_4d", pages[:6].reshape(2, 3, H, W), pages=6)
npy("stack_4d_fortran", np.asfortranarray(pages[:6].reshape(2, 3, H, W)), pages=6)
npy("channels_last", rgb[..., :2], pages=2, positions=[[1, 0, 0], [2, 0, 0]])
with open(case("version3.npy"), "wb") as file:
    np.lib.format.write_array(file, grey.astype("f2"), (3, 0))
npy("line", grey[0], error="not a 2-D array")
npy("empty", grey[:0], error="empty")
npy("complex", np.ones((2, 2), "c8"), error="complex")
npy("records", np.ones((2, 2), [("a", "u1")]), error="integers or floats")

# Netpbm
Image.fromarray(bits).save(case("binary.pbm", modulo=2))
Image.fromarray(rgb).save(case("binary.ppm", colour=True))
raw("two_deep.pgm", b"".join(b"P5\n# a comment\n21 19\n65535\n" + (p * 300).astype(">u2").tobytes() for p in stack(2)), pages=2, gain=300)
raw("text.pbm", b"P1 21 19 " + "".join("10"[int(b)] for b in bits.flat).encode(), modulo=2)
raw("text.ppm", b"P3\r\n21 19\r\n255\r\n" + "\r\n".join(" ".join(map(str, row.flat)) for row in rgb).encode(), colour=True)

# Formats that are decoded whole
exif = Image.Exif()
exif[274] = 6
turned = Image.fromarray(np.rot90(rgb))
raw("deep.png", imagecodecs.png_encode(rgb.astype("u2") * 300), colour=True, gain=300)
for name in "NONE", "SUB", "UP", "AVG", "PAETH":
    raw(f"filter_{name.lower()}.png", imagecodecs.png_encode(rgb, filter=imagecodecs.PNG.FILTER[name]), colour=True)
Image.fromarray(bits).save(case("one_bit.png", modulo=2, gain=255))
Image.fromarray(np.dstack([rgb, alpha])).save(case("alpha.png", colour=True, hole=True))
Image.fromarray(np.where(HOLE, 255, grey).astype("u1")).save(case("colour_key.png", hole=True), transparency=255)
turned.save(case("turned.png", colour=True, aspect=0.5), exif=exif, dpi=(254, 127))
turned.save(case("turned.jpg", colour=True, aspect=0.5, tolerance=4), exif=exif, dpi=(200, 100), quality=100)
turned.save(case("turned.webp", colour=True), exif=exif, lossless=True)
Image.fromarray(grey).save(case("progressive.jpg", tolerance=2), progressive=True, quality=100, restart_marker_blocks=2)
Image.fromarray(np.dstack([rgb, alpha])).save(case("lossy.webp", colour=True, hole=True, tolerance=5), quality=100, exact=True)
Image.fromarray(rgb).save(case("colour.bmp", colour=True, aspect=2), dpi=(254, 127))
header = struct.pack("<2sIIIIiiHH", b"BM", 122 + 4 * W * H, 0, 122, 108, W, -H, 1, 32).ljust(122, b"\0")
raw("padded.bmp", header + np.dstack([rgb[..., ::-1], 0 * grey]).tobytes(), colour=True)
header = struct.pack("<2sIIIIiiHHI20xIII", b"BM", 66 + 4 * W * H, 0, 66, 40, W, -H, 1, 32, 3, 0xFF << 24, 0xFF << 16, 0xFF << 8)
raw("bitfields.bmp", header + np.dstack([0 * grey, rgb[..., ::-1]]).tobytes(), colour=True)
labels = Image.fromarray(grey)
labels.putpalette([c for k in range(256) for c in ((k + 7 * i) % 256 * (k > 0) for i in range(3))])
labels.save("labels.png")
labels.save("labels.tif")
frames = [Image.fromarray(p) for p in pages[:3]]
frames[0].save(case("frames.gif", pages=3), save_all=True, append_images=frames[1:])
frames[0].save(case("frames.png", error="animated PNG"), save_all=True, append_images=frames[1:2])
frames[0].save(case("frames.webp", error="animated WebP"), save_all=True, append_images=frames[1:2])
turned.save(case("progressive_restarts.jpg", error="restart markers"), progressive=True, restart_marker_blocks=1)
raw("twelve_bit.jpg", imagecodecs.jpeg8_encode(grey.astype("u2"), bitspersample=12), error="12-bit")


def dicom(name: str, syntax: str, frame: bytes | bytearray, **expected: Any) -> None:
    data = pydicom.Dataset()
    data.file_meta = pydicom.dataset.FileMetaDataset()
    data.file_meta.TransferSyntaxUID = pydicom.uid.UID("1.2.840.10008.1.2." + syntax)
    data.SOPClassUID, data.SOPInstanceUID = pydicom.uid.SecondaryCaptureImageStorage, "1.2.3"
    data.Rows, data.Columns, data.SamplesPerPixel, data.PhotometricInterpretation = H, W, 1, "MONOCHROME2"
    data.BitsAllocated, data.BitsStored, data.HighBit, data.PixelRepresentation = 16, 16, 15, 0
    data.PixelData = pydicom.encaps.encapsulate([bytes(frame)])
    data.preamble = b"II*\0".ljust(128, b"\0")  # as those have that are TIFFs too
    data.save_as(case(name + ".dcm", **expected), enforce_file_format=True)


for predictor in 1, 4, 7:
    frame = imagecodecs.jpeg8_encode(deep, lossless=True, predictor=predictor, bitspersample=16)
    dicom(f"lossless_jpeg{predictor}", "4.57", frame, gain=300, positions=[[1, 1, 1]])
dicom("jpeg2000", "4.90", imagecodecs.jpeg2k_encode(deep), error="JPEG 2000")
for codec in "blosclz", "zlib":
    os.makedirs(f"{codec}.zarr", exist_ok=True)
    with open(f"{codec}.zarr/0.0", "wb") as file:
        file.write(imagecodecs.blosc_encode(np.tile(deep, (5, 9)).tobytes(), compressor=codec, typesize=2, shuffle=1))
    with open(f"{codec}.zarr/.zarray", "w") as text:
        json.dump({"zarr_format": 2, "shape": [H, W], "chunks": [5 * H, 9 * W], "dtype": "<u2", "order": "C", "fill_value": 0,
                   "filters": None, "compressor": {"id": "blosc", "cname": codec}}, text)
    case(f"{codec}.zarr", gain=300, positions=[[1, 1, 1]])

with tifffile.TiffWriter("series.ome.tif", ome=True) as writer:
    about = {"axes": "CYX", "Name": "well A1", "Channel": {"Name": ["actin", "nuclei"]},
             "PhysicalSizeX": 250, "PhysicalSizeXUnit": "nm", "PhysicalSizeY": 0.5}
    writer.write(stack(2).astype("u1"), metadata=about, subifds=1, photometric="minisblack")
    writer.write(stack(2)[:, ::2, ::2].astype("u1"), subfiletype=1, photometric="minisblack")
    writer.write(stack(3).astype("u1"), metadata={"axes": "ZYX", "Name": "well A2", "PhysicalSizeZ": 2}, photometric="minisblack")
tifffile.imwrite("calibrated.tif", stack(6).reshape(2, 3, H, W).astype("u1"), imagej=True, resolution=(4, 2),
                 metadata={"axes": "TZYX", "unit": "um", "spacing": 1.5})

with open("cases.json", "w") as manifest:
    manifest.write("{\n" + ",\n".join(f"{json.dumps(k)}: {json.dumps(v)}" for k, v in cases.items()) + "\n}\n")
