"""Published files that txinfer may not ship: found in the references folder, or downloaded there once."""

import hashlib
import http.client
import logging
import os
import urllib.request
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from txinfer.core.errors import InputError, listing
from txinfer.core.output import output_file

log = logging.getLogger(__name__)

_TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class Reference:
    name: str
    source: str
    """The address of its folder, at a fixed commit."""
    checksum: str
    """`sha256:...`, or `git:...` for the SHA-1 that git gives the file."""

    @property
    def address(self) -> str:
        return f"{(os.environ.get('TXINFER_MIRROR') or self.source).rstrip('/')}/{self.name}"

    def matches(self, content: bytes) -> bool:
        kind, _, digest = self.checksum.partition(":")
        hashed = (
            hashlib.sha1(b"blob %d\0" % len(content) + content) if kind == "git" else hashlib.sha256(content)
        )
        return hashed.hexdigest() == digest


def references_folder(given: Path | None) -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "txinfer")
    return given or Path(os.environ.get("TXINFER_REFERENCES") or cache)


def obtain(references: Sequence[Reference], given: Path | None) -> list[Path]:
    """The files' paths, once each is there and has its checksum."""
    folder = references_folder(given)
    for reference in references:
        path = folder / reference.name
        if path.exists() and not reference.matches(path.read_bytes()):
            raise InputError(
                f"this is not the published file, whose checksum is {reference.checksum}",
                file=path,
                fix=f"Move it away, or replace it with {reference.address}",
            )
    missing = [reference for reference in references if not (folder / reference.name).exists()]
    for index, reference in enumerate(missing):
        try:
            _download(reference, folder)
        except (OSError, http.client.HTTPException) as error:
            raise InputError(
                f"{listing(each.name for each in missing[index:])} could not be downloaded ({error})",
                fix=f"Get {' and '.join(each.address for each in missing[index:])} into {folder}, or run "
                "`txinfer references fetch --references DIR` where there is a network and give that folder",
            ) from error
    return [folder / reference.name for reference in references]


def _download(reference: Reference, folder: Path) -> None:
    log.info("Downloading %s", reference.address)
    with urllib.request.urlopen(reference.address, timeout=_TIMEOUT_SECONDS) as response:
        content = response.read()
    if not reference.matches(content):
        raise OSError("what arrived has the wrong checksum")
    with output_file(folder / reference.name) as scratch:
        scratch.write_bytes(content)
