"""PyTorch's side of compare.py. It prints lines of JSON: what it runs on, then each job's result.

It ends at the first job that fails or hangs, since a CUDA error can spoil all that follow.
"""

import argparse
import ctypes
import faulthandler
import json
import random
from pathlib import Path

import torch
from plan import PRECISIONS, SHAPES
from torch_device import Device
from torch_epoch import epoch_seconds
from torch_language import read_sentences, words_a_second
from torch_layers import layer_milliseconds


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--precision", choices=PRECISIONS, default="fp32")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--patience", type=float, help="the most seconds for one job")
    commands = parser.add_subparsers(dest="command", required=True)
    train = commands.add_parser("train", help="seconds for each epoch of the plain model")
    train.add_argument("data", type=Path)
    train.add_argument("epochs", type=int)
    train.add_argument("jobs", nargs="+", metavar="VARIANT")
    layers = commands.add_parser("layers", help="milliseconds for forward plus backward")
    layers.add_argument("seconds", type=float, help="to spend on each")
    layers.add_argument("jobs", nargs="+", metavar="SHAPE:VARIANT")
    language = commands.add_parser("language", help="words a second for the language model")
    language.add_argument("text", type=Path)
    language.add_argument("steps", type=int)
    language.add_argument("jobs", nargs="+", metavar="VARIANT")
    return parser.parse_args()


def retain_freed_memory() -> None:
    """The same as MALLOC_MMAP_MAX_=0 with a large MALLOC_TRIM_THRESHOLD_."""
    trim_threshold, mmap_max = -1, -4  # from malloc.h
    mallopt = ctypes.CDLL(None).mallopt
    if not (mallopt(mmap_max, 0) and mallopt(trim_threshold, 2**31 - 1)):
        raise RuntimeError("this malloc cannot be told to retain memory")


def main() -> None:
    args = parse_arguments()
    device = Device(args.device, args.precision, args.threads)
    print(json.dumps(device.describe()), flush=True)
    for job in args.jobs:
        if args.patience:
            faulthandler.dump_traceback_later(args.patience, exit=True)
        if "retain" in job:
            retain_freed_memory()
        random.seed(0)
        torch.manual_seed(0)
        if args.command == "train":
            result = epoch_seconds(device, args.data, job, args.epochs)
        elif args.command == "language":
            result = [words_a_second(device, *read_sentences(args.text), job, args.steps)]
        else:
            shape, variant = job.split(":")
            result = [layer_milliseconds(device, SHAPES[shape], variant, args.seconds)]
        print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main()
