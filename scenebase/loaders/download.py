"""Visual Genome's official files, fetched once. A download that was cut off goes on from there."""

import os
import zipfile
from pathlib import Path

import httpx
from filelock import FileLock

from scenebase.schema import ScenebaseError
from scenebase.support.cache import cache_folder
from scenebase.support.progress import progress

OFFICIAL_URL = "https://homes.cs.washington.edu/~ranjay/visualgenome/data/dataset"
FILES = (
    "image_data.json.zip",
    "scene_graphs.json.zip",
    "region_descriptions.json.zip",
    "paragraphs_v1.json.zip",
    "object_synsets.json.zip",
    "attribute_synsets.json.zip",
    "relationship_synsets.json.zip",
)
_ATTEMPTS = 4


def download_visual_genome(folder: Path | None = None, url: str | None = None) -> Path:
    """The folder that holds the files, after fetching those that it lacks."""
    folder = folder or cache_folder() / "visual-genome"
    url = url or os.environ.get("SCENEBASE_VISUAL_GENOME_URL", OFFICIAL_URL)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"), httpx.Client(follow_redirects=True, timeout=60) as client:
        for name in FILES:
            if not (folder / name).exists():
                _download(client, f"{url.rstrip('/')}/{name}", folder / name)
    return folder


def _download(client: httpx.Client, url: str, target: Path) -> None:
    partial = target.with_name(f".{target.name}.partial")
    version = target.with_name(f".{target.name}.version")
    remedy = (
        f"Run the command again to resume, or save the file in {target.parent} yourself, "
        "or set SCENEBASE_VISUAL_GENOME_URL to a mirror."
    )
    for attempt in range(1, _ATTEMPTS + 1):
        try:
            _fetch_rest(client, url, partial, version)
            break
        except httpx.HTTPStatusError as error:
            raise ScenebaseError(
                f"{url} answered {error.response.status_code}. {remedy}"
            ) from error
        except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
            if attempt == _ATTEMPTS:
                raise ScenebaseError(f"{url} could not be fetched: {error}. {remedy}") from error
    version.unlink(missing_ok=True)
    if not zipfile.is_zipfile(partial):
        partial.unlink()
        raise ScenebaseError(f"{url} did not give a zip file. {remedy}")
    partial.replace(target)


def _fetch_rest(client: httpx.Client, url: str, partial: Path, version: Path) -> None:
    have = partial.stat().st_size if partial.exists() else 0
    headers = {"Accept-Encoding": "identity"}
    if have:
        headers["Range"] = f"bytes={have}-"
        # A file that has changed on the server meanwhile then comes whole, not spliced.
        if version.exists() and (known := version.read_text()):
            headers["If-Range"] = known
    with client.stream("GET", url, headers=headers) as response:
        if have and response.status_code == httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE:
            return
        response.raise_for_status()
        resumed = response.status_code == httpx.codes.PARTIAL_CONTENT
        have = have if resumed else 0
        length = response.headers.get("Content-Length")
        total = have + int(length) if length else None
        with (
            partial.open("ab" if resumed else "wb") as file,
            progress(label=url.rpartition("/")[2], unit="B", total=total) as bar,
        ):
            version.write_text(
                response.headers.get("ETag", response.headers.get("Last-Modified", ""))
            )
            bar.update(have)
            for chunk in response.iter_raw():
                bar.update(file.write(chunk))
