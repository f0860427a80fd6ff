"""Times orientpipe beside its peers and against itself, and prints the tables of docs/performance.md.

    python bench/run.py BINARIES SCRATCH [SECTION...]    sections: opencv, itself, volumes, spikes

VOLUME_PEER names a script that takes VOLUME SIGMA RHO THREADS, computes a 3-D structure tensor, and prints its seconds.

Each time is the least of several runs, in which the two sides take turns where they can. Leave the machine otherwise idle.
"""

import itertools
import math
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import opencv
import scipy.ndimage
import skimage.data

BINARIES, SCRATCH = Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve()
TIFF, JPEG, TINY, FOLDER, PHOTOS, OUT = (str(SCRATCH / name) for name in ("12mp.tif", "12mp.jpg", "64.tif", "folder", "photos", "out"))
UNCOMPRESSED = [cv2.IMWRITE_TIFF_COMPRESSION, 1]
# Both sides read these at start-up.
ONLY_AVX2 = {
    "ORIENTPIPE_INSTRUCTIONS": "avx2", "OPENCV_CPU_DISABLE": "AVX512F,AVX512-COMMON,AVX512-SKX,AVX512-ICL", "OPENCV_IPP": "avx2",
    "NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "",
}


def make_inputs() -> None:
    """A mosaic of scikit-image's public-domain photos, and crops of it."""
    if os.path.exists(TINY):
        return
    os.makedirs(FOLDER, exist_ok=True)
    os.makedirs(PHOTOS, exist_ok=True)
    names = "astronaut", "brick", "immunohistochemistry", "camera", "grass"
    photos = [np.broadcast_to(np.atleast_3d(getattr(skimage.data, name)()), (512, 512, 3)) for name in names]
    colour = np.vstack([np.hstack([photos[(x + 2 * y) % 5] for x in range(8)]) for y in range(6)])[:3000, :4000]
    random = np.random.default_rng(1)
    grey = (colour.mean(2) * 250 + random.uniform(0, 250, colour.shape[:2])).astype(np.uint16)
    cv2.imwrite(JPEG, colour)
    cv2.imwrite(TIFF, grey, UNCOMPRESSED)
    for i in range(200):
        height, width = [(1024, 1024), (1040, 1392), (1440, 1920), (2048, 2048)][i % 4]
        y, x = random.integers(0, 900, 2)
        cv2.imwrite(f"{FOLDER}/{i:03}.tif", grey[y : y + height, x : x + width], UNCOMPRESSED)
    for i in range(12):
        cv2.imwrite(f"{PHOTOS}/{i:02}.jpg", np.roll(colour, 100 * i, axis=1))
    cv2.imwrite(TINY, grey[100:164, 200:264], UNCOMPRESSED)


def least(work: Callable[[], object], runs: int = 3) -> float:
    times = []
    for _ in range(runs):
        shutil.rmtree(OUT, ignore_errors=True)
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


Timer = Callable[[], float]


def in_turns(first: Timer, second: Timer, rounds: int = 4) -> tuple[float, float]:
    """A shared machine's speed drifts, so neither side may have all the quiet moments."""
    times = [(first(), second()) for _ in range(rounds)]
    return min(t for t, _ in times), min(t for _, t in times)


def library(flags: str = "") -> Timer:
    return lambda: float(subprocess.check_output([BINARIES / "inmemory", "-repeat", "2", *flags.split(), TIFF]))


def command(source: str, flags: str = "--workers 2 --no-report", runs: int = 3, verb: str = "map") -> Timer:
    arguments = [str(BINARIES / "orientpipe"), verb, source, "-o", OUT, *flags.split()]
    return lambda: least(lambda: subprocess.run(arguments, check=True, capture_output=True), runs)


def row(work: str, first: float, second: float, ratio: float, target: str) -> None:
    print(f"| {work} | {1000 * first:.0f} ms | {1000 * second:.0f} ms | {ratio:.2f} | {target} |", flush=True)


def peer_on_files(files: list[Path]) -> None:
    os.makedirs(OUT, exist_ok=True)
    buffers = opencv.Buffers()
    for file in files:
        opencv.file_to_hue(str(file), f"{OUT}/{file.name}.png", 1, buffers)


def against_opencv() -> None:
    def faster(work: str, ours: Timer, peer: Timer, target: float, rounds: int = 4) -> None:
        our_time, peer_time = in_turns(ours, peer, rounds)
        row(work, our_time, peer_time, peer_time / our_time, f"≥ {target}")

    def peer_in_memory(method: opencv.Method, sigma: float) -> Timer:
        buffers = opencv.Buffers()
        return lambda: least(lambda: opencv.in_memory(method, grey, sigma, buffers))

    def peer_from_file(source: str) -> Timer:
        buffers = opencv.Buffers()
        return lambda: least(lambda: opencv.file_to_hue(source, str(SCRATCH / "peer.png"), 2, buffers))

    def peer_on_folder(folder: str, pool: ProcessPoolExecutor) -> Timer:
        files = sorted(Path(folder).iterdir())
        return lambda: least(lambda: list(pool.map(peer_on_files, [files[: len(files) // 2], files[len(files) // 2 :]])), 1)

    version = subprocess.check_output([BINARIES / "orientpipe", "version"], text=True)
    print(f"{version}OpenCV {cv2.__version__}\n")
    print("| work | orientpipe | OpenCV | times as fast | target |\n|---|--:|--:|--:|--:|")
    grey = cv2.imread(TIFF, cv2.IMREAD_UNCHANGED).astype(np.float32) / 65535
    for name, source, preset, goal in ("16-bit TIFF", TIFF, "default", 3), ("16-bit TIFF", TIFF, "tensor", 4), ("JPEG", JPEG, "default", 1.7):
        faster(f"{name} to hue PNG, `{preset}` preset", command(source, f"--workers 2 --no-report --preset {preset}"), peer_from_file(source), goal)
    with ProcessPoolExecutor(2) as pool:
        for name, folder, goal in ("200 TIFFs of 1 to 4 megapixels", FOLDER, 2.5), ("12 JPEGs of 12 megapixels", PHOTOS, 2):
            faster(name, command(folder, runs=1), peer_on_folder(folder, pool), goal, 2)
    faster("in memory, the defaults against the tensor", library(), peer_in_memory(opencv.tensor, 3), 1.25)
    for sigma in 2, 3, 4, 8:
        faster(f"in memory, `tensor` preset, sigma {sigma}", library(f"-preset tensor -sigma {sigma}"), peer_in_memory(opencv.tensor, sigma), 2)
    faster("in memory, `paper` with `ml` against the same method", library("-preset paper -decoder ml"), peer_in_memory(opencv.channels, 3), 3)
    if "avx512" in version:
        print(flush=True)
        subprocess.run([sys.executable, __file__, BINARIES, SCRATCH, "opencv"], env=os.environ | ONLY_AVX2, check=True)


def against_itself() -> None:
    def slower(work: str, timer: Timer, against: Timer, target: str, rounds: int = 4) -> None:
        time, base = in_turns(timer, against, rounds)
        row(work, time, base, time / base, target)

    print("| work, and what it is set against | time | against | ratio | target |\n|---|--:|--:|--:|--:|")
    default = library()
    for decoder in "ml", "deneve", "flow", "flow-plain":
        slower(f"`{decoder}`, the default decoder", library(f"-decoder {decoder}"), default, "≤ 6")
    slower("sigma 3, the default", library("-sigma 3"), default, "≥ 1.8")
    at_four = library("-sigma 4")
    for sigma in 8, 16, 32:
        slower(f"sigma {sigma}, sigma 4", library(f"-sigma {sigma}"), at_four, "about 1")
    slower("31 channels, 9", library("-channels 31"), default, f"≤ {(31 / 9) ** 2:.1f}")
    slower("rotation and noise, neither", library("-rotate 33 -noise 0.02"), default, "≤ 2")
    for name, source, runs, rounds in ("one TIFF", TIFF, 3, 4), ("200 TIFFs", FOLDER, 1, 2):
        two = command(source, runs=runs)
        slower(f"{name}: the report, none", command(source, "--workers 2", runs), two, "≤ 1.25", rounds)
        slower(f"{name}: one worker, two", command(source, "--workers 1 --no-report", runs), two, "≥ 1.8", rounds)
    print(f"| 64 × 64 as a whole process | {1000 * command(TINY, runs=30)():.1f} ms | | | < 15 ms |")


def make_volume(path: Path, side: int) -> None:
    """Noise that is drawn out into fibres, along another axis in each ply."""
    random = np.random.default_rng(1)
    volume = np.empty((side, side, side), np.uint8)
    for ply, widths in zip(np.array_split(volume, side // 32), itertools.cycle([(1.5, 1.5, 12), (1.5, 12, 1.5), (6, 1.5, 1.5)])):
        fibres = scipy.ndimage.gaussian_filter(random.standard_normal(ply.shape, np.float32), widths)
        ply[:] = np.clip(60 + 120 * (fibres > fibres.std() / 2) + 15 * random.standard_normal(ply.shape, np.float32), 0, 255)
    cv2.imwritemulti(str(path), list(volume), UNCOMPRESSED)


def against_volume_peer() -> None:
    peer = os.environ.get("VOLUME_PEER", "")
    print("| work | orientpipe | peer | times as fast | target |\n|---|--:|--:|--:|--:|")
    for side, runs in (256, 6), (512, 3):
        path = SCRATCH / f"volume{side}.tif"
        if not path.exists():
            make_volume(path, side)
        peer_time = math.nan
        if os.path.exists(peer):
            peer_time = min(float(subprocess.check_output([sys.executable, "-B", peer, path, "1", "4", "2"])) for _ in range(runs))
        for work, flags, target in (
            ("to statistics", "--save none --no-report", "≥ 2"),
            ("to statistics and the saved axes", "--save axis --no-report", ""),
            ("to the colour volume and the report", "", ""),
            ("to statistics, `tensor` preset", "--save none --no-report --preset tensor", ""),
        ):
            ours = command(str(path), f"--workers 2 {flags}", runs, "volume")()
            row(f"{side}³ {work}", ours, peer_time, peer_time / ours, target)


def against_conic_solvers() -> None:
    print("| work | orientpipe | faster of ECOS and Clarabel | times as fast | target |\n|---|--:|--:|--:|--:|", flush=True)
    photo = SCRATCH / "camera.png"
    cv2.imwrite(str(photo), skimage.data.camera())
    subprocess.run([sys.executable, Path(__file__).with_name("cbp.py"), BINARIES / "orientpipe", SCRATCH / "cbp", "--photo", photo], check=True)


if __name__ == "__main__":
    sections = {"opencv": against_opencv, "itself": against_itself, "volumes": against_volume_peer, "spikes": against_conic_solvers}
    make_inputs()
    for section in sys.argv[3:] or sections:
        sections[section]()
        print(flush=True)
