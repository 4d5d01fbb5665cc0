"""Checks the top-level folders, what each file includes, and that types' names are distinct."""

import posixpath
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

# Each may include only itself and those before it.
LIBRARIES = ("kernels", "tensor", "autograd", "layers", "tasks")
FOLDERS = (*LIBRARIES, "bench", "tests", "docs")

INCLUDE = re.compile(r'\s*#\s*include\s*[<"]([^>"]+)[>"]')
HARDWARE = re.compile(
    r"(hwy|oneapi|cub|thrust|cooperative_groups|openblas[^/]*)/.*"
    r"|cuda/[^.]*"  # NVIDIA's; those with an ending are ours
    r"|(cuda|cublas|cudnn|curand|cusparse|nccl|nvrtc|openblas|mkl|dnnl|arm_)\w*\.h"
    r"|(cblas|f77blas|lapacke|cpuid|mma|cooperative_groups|\w*intrin)\.h"
    r"|experimental/simd"
)
# Slow to compile, so they belong in .cpp files, where only one file pays.
HEAVY = re.compile(
    r"(nlohmann|CLI|yaml-cpp|re2|pybind11|onnx|google/protobuf)/.*"
    r"|httplib\.h|fmt/(chrono|ranges|ostream|std)\.h|regex|iostream"
)
TYPE = re.compile(r"^(?:struct|class|enum class) (\w+)(?: final)? [:{]", re.MULTILINE)
HEADERS = (".h", ".hpp", ".cuh")
SOURCES = (*HEADERS, ".cpp", ".cu")


def owner(path: str, header: str) -> str:
    """The top-level folder that holds a header, if it is one of ours."""
    if header.startswith("reel/"):
        return header.split("/")[1]
    if ".." in header.split("/"):
        header = posixpath.normpath(posixpath.join(posixpath.dirname(path), header))
    return header.split("/")[0]


def include_problems(path: str, header: str) -> Iterator[str]:
    folder, target = path.split("/")[0], owner(path, header)
    if folder in LIBRARIES and target in FOLDERS[FOLDERS.index(folder) + 1 :]:
        yield f"{folder} may not depend on {target}"
    if HARDWARE.fullmatch(header):
        if folder != "kernels":
            yield "only kernels may include CUDA, BLAS or SIMD headers"
        elif path.startswith("kernels/include/"):
            yield "a public header would pass it on to the other folders"
    if path.endswith(HEADERS) and HEAVY.fullmatch(header):
        yield "too heavy for a header; include it in a .cpp file"


def problems(path: str, text: str) -> Iterator[str]:
    """What is wrong with one file, whose path is relative to the repository."""
    folder, slash, _ = path.partition("/")
    if slash and not folder.startswith(".") and folder not in FOLDERS:
        yield f"{path}: the top-level folders are {', '.join(FOLDERS)}"
    for number, line in enumerate(text.splitlines(), start=1):
        if match := INCLUDE.match(line):
            for problem in include_problems(path, match[1]):
                yield f"{path}:{number}: {match[1]}: {problem}"


def clashes(texts: dict[str, str]) -> Iterator[str]:
    """Two types of one name in one namespace compile and link, and then share their members."""
    homes: dict[str, str] = {}
    for path, text in texts.items():
        if path.split("/")[0] in LIBRARIES[1:] and path.endswith(HEADERS):
            for name in TYPE.findall(text):
                if homes.setdefault(name, path) != path:
                    yield f"{path}: {name} is also defined in {homes[name]}"


def main() -> int:
    root = Path(__file__).resolve().parent.parent
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    texts: dict[str, str] = {}
    for path in subprocess.check_output(command, cwd=root, text=True).split("\0"):
        if (file := root / path).is_file():
            texts[path] = file.read_text("utf-8") if path.endswith(SOURCES) else ""
    found = [problem for path, text in texts.items() for problem in problems(path, text)]
    found += clashes(texts)
    for problem in found:
        print(problem, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
