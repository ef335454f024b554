"""Lists of captions as Flickr8k and Flickr30k spread them: token files and Karpathy's splits."""

import re
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

import msgspec

from scenebase.loaders.context import BadRecord, LoadContext
from scenebase.loaders.files import PICTURE_SUFFIXES, InputFile, root_name
from scenebase.loaders.format import Format, Head, Part, each_file
from scenebase.loaders.jsonstream import json_stream
from scenebase.loaders.keys import document_key
from scenebase.loaders.named_pictures import corpus_picture, photo_id
from scenebase.loaders.photos import examined, is_url, locate
from scenebase.loaders.split_names import own_split
from scenebase.schema import Document, Picture, Text
from scenebase.schema.document import content_id

_NAME = rf"[^\t,;|#\n]+?\.(?i:{'|'.join(suffix[1:] for suffix in sorted(PICTURE_SUFFIXES))})"
# One line of the published Flickr8k.token.txt has ".jpg.1".
_LINE = re.compile(rf'"?({_NAME})(?:\.\d)?(?:#(\d+))?"?(?: *[\t,;|]|(?<=\d) ) *(.*)')
_LINES_ABOVE = 5


class _Sentence(msgspec.Struct, gc=False):
    raw: str | None = None
    tokens: list[str] = []
    sentid: int | None = None


class _Image(msgspec.Struct, gc=False):
    filename: str
    sentences: list[_Sentence]
    split: str | None = None
    imgid: int | None = None
    cocoid: int | None = None


_decode = msgspec.json.Decoder(_Image, strict=False).decode


def _recognise_lines(head: Head) -> bool:
    """A picture and words, with no header. Further cells would need one to explain them."""
    found = list(map(_name_and_caption, head.lines[: _LINES_ABOVE + 3]))
    titles = next((at for at, each in enumerate(found) if each), len(found))
    # A line above the captions may be a title, but not a header that explains them.
    if titles > _LINES_ABOVE or (
        titles and not re.search(r"#\d", head.lines[min(titles, len(found) - 1)])
    ):
        return False
    rows = found[titles : titles + 3]
    return bool(rows) and all(each and _is_prose(each[1]) for each in rows)


def _is_prose(caption: str) -> bool:
    has_cells = "\t" in caption or re.search(r"(^|,)[\d.]+(,|$)", caption)
    return (
        not has_cells and re.search(r"[^\W\d][^\w\s]*\s[^\w]*\w|[^\0-\u2e7f]", caption) is not None
    )


def _name_and_caption(line: str) -> tuple[str, str] | None:
    cells = [cell.strip() for cell in line.rstrip().split("\t")]
    if len(cells) == 2 and any(map(is_url, cells)):
        # Conceptual Captions has the words first.
        return (cells[0], cells[1]) if is_url(cells[0]) else (cells[1], cells[0])
    if not (found := _LINE.match(line.strip(" \n"))):
        return None
    caption = found[3].strip()
    quoted = ("\t" not in line or line[0] == '"') and re.fullmatch(r'"((?:[^"]|"")*)"', caption)
    return found[1], quoted[1].replace('""', '"').strip() if quoted else caption


def _read_lines(file: InputFile, context: LoadContext) -> Iterator[Part]:
    if ".lemma." in file.name and file.beside(file.name.replace(".lemma", "")) in context.by_path:
        context.count("files of the same captions as lemmas, left out")
        return
    dataset = context.dataset(root_name(file.root), file)
    splits = _listed_splits(file, context)
    for name, lines in groupby(_lines(file, context), itemgetter(0)):
        with context.guard(file, name):
            part = _part(name, splits.get(name), dataset, file, context)
            # Numbers are not ids here: Flickr30k Entities orders the same captions differently.
            captions = dict.fromkeys(caption for _, caption in lines if caption)
            part.document.texts = [Text(each, content_id(each), dataset) for each in captions]
            yield part


def _lines(file: InputFile, context: LoadContext) -> Iterator[tuple[str, str]]:
    begun = False
    for number, line in enumerate(file.lines(), 1):
        with context.guard(file, f"line {number}"):
            if found := _name_and_caption(line):
                begun = True
                yield found
            elif line.strip(",; \t\n") and (begun or number > 2 * _LINES_ABOVE):
                raise BadRecord("the line is not a picture's name, a tab and a caption")


def _listed_splits(file: InputFile, context: LoadContext) -> dict[str, str]:
    splits: dict[str, str] = {}
    for split in ("train", "dev", "test"):
        if listing := context.companion(file, f"Flickr_8k.{split}Images.txt"):
            splits |= dict.fromkeys(map(str.strip, listing.lines()), split)
    return splits


def _recognise_karpathy(head: Head) -> bool:
    return head.opening == '{"' and head.has("images", "sentences", "filename")


def _read_karpathy(file: InputFile, context: LoadContext) -> Iterator[Part]:
    dataset = context.dataset(root_name(file.root), file)
    with json_stream(file) as stream:
        for key in stream.keys():  # noqa: SIM118 (not a dict)
            if key != "images":
                stream.value()
                continue
            for raw in stream.elements("image"):
                with context.guard(file, stream.place):
                    image = _decode(raw)
                    part = _part(image.filename, image.split, dataset, file, context, image.cocoid)
                    if image.imgid is not None:
                        part.document.fields["imgid"] = image.imgid
                    for sentence in image.sentences:
                        words = (sentence.raw or " ".join(sentence.tokens)).strip()
                        name = content_id(words) if sentence.sentid is None else sentence.sentid
                        part.document.texts.append(Text(words, str(name), dataset))
                    yield part


def _part(
    name: str,
    split: str | None,
    dataset: str,
    file: InputFile,
    context: LoadContext,
    coco_id: int | None = None,
) -> Part:
    found = locate(name, file, context)
    key = f"coco:{coco_id}" if coco_id is not None else corpus_picture(name, found, file)
    split = context.options.split or split or own_split(file)
    own = photo_id(found, context) if found and found.path in context.seen else name
    document = Document(key or document_key(dataset, own), {dataset: split})
    document.pictures = [Picture(url=name)] if is_url(name) else []
    if found:
        context.named[found.path] = dataset, document.key
        document.pictures = list(filter(None, [examined(found, context)[0]]))
    return Part(document, file, by_picture=not key)


LINES = Format("caption-lines", _recognise_lines, each_file(_read_lines))
KARPATHY = Format("karpathy", _recognise_karpathy, each_file(_read_karpathy))
