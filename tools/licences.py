#!/usr/bin/env python3
"""Print the licences of all that a release links in: the crates, and the C and C++ libraries within them."""

import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

NOTICE = re.compile(r"(licen[cs]e|copying|copyright|notice|unlicense)([-_.].*)?", re.IGNORECASE)
#: Where a crate keeps the source of a library that it builds, apart from its own top folder.
VENDORED = {"librocksdb-sys": ["rocksdb"], "libmimalloc-sys": ["mimalloc"]}


def cargo(*words: str) -> str:
    flags = ["--locked", "--features", "python"]
    return subprocess.run(["cargo", *words, *flags], check=True, stdout=subprocess.PIPE, text=True).stdout


def main() -> None:
    tree = cargo("tree", "--edges", "normal,no-proc-macro", "--prefix", "none", "--format", "{p}")
    linked = {" ".join(line.split()[:2]) for line in tree.splitlines()[1:]}
    users: dict[str, list[str]] = defaultdict(list)
    for package in json.loads(cargo("metadata", "--format-version", "1"))["packages"]:
        name = f"{package['name']} v{package['version']}"
        if name not in linked:
            continue
        root = Path(package["manifest_path"]).parent
        folders = [root, *(root / folder for folder in VENDORED.get(package["name"], []))]
        files = sorted(file for folder in folders for file in folder.iterdir() if NOTICE.fullmatch(file.name))
        for file in filter(Path.is_file, files):
            users[file.read_text(encoding="utf-8").strip()].append(f"{name}: {file.relative_to(root)}")
        if not files:
            authors = ", ".join(package["authors"]) or "its authors"
            users[f"Under {package['license']}, by {authors}. The crate has no licence file."].append(name)
    if not any("rocksdb/LICENSE" in user for names in users.values() for user in names):
        sys.exit("RocksDB's licence was not found. Correct VENDORED in tools/licences.py.")
    print("chomp includes the software below, and the Rust standard library, which is under MIT OR Apache-2.0.")
    for text, names in users.items():
        print("", "=" * 79, *names, "=" * 79, "", text, sep="\n")


if __name__ == "__main__":
    main()
