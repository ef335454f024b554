"""A few captions of our own, written as PP-Flickr, Flickr30k Entities and Multi30k write theirs."""

# word/tag/the corpus's parser's head/label, and /the gold governor on some prepositions.
TREES = {
    "1_1": "A/DT/2/NMOD man/NN/3/SBJ throws/VBZ/0/ROOT a/DT/5/NMOD ball/NN/3/OBJ "
    "into/IN/5/NMOD/3 the/DT/8/NMOD air/NN/6/PMOD ././3/P",
    "2_1": "A/DT/2/NMOD woman/NN/6/SBJ in/IN/2/LOC/2 a/DT/5/NMOD hat/NN/3/PMOD "
    "stands/VBZ/0/ROOT in_front_of/IN/6/ADV/6 a/DT/9/NMOD taxi/NN/7/PMOD ././0/ROOT",
    "3_1": "A/DT/2/NMOD dog/NN/3/SBJ runs/VBZ/0/ROOT in/IN/3/LOC/3 a/DT/6/NMOD park/NN/4/PMOD",
}
MENTIONS = (
    "[/EN#1/people A woman] in [/EN#2/clothing a hat] stands in front of [/EN#3/vehicles a taxi] ."
)
BOXES = {1: (11, 21, 60, 200), 2: (21, 21, 50, 40), 3: (101, 51, 300, 200)}
CAPTIONS = {
    "en": ["A man throws a ball into the air.", "A woman in a hat stands in front of a taxi."],
    "fr": ["Un homme lance une balle dans l'air.", "Une femme en chapeau se tient devant un taxi."],
}


def conll(tree):
    rows = []
    for number, token in enumerate(tree.split(), 1):
        word, tag, head, label, *gold = token.split("/")
        word = word.replace("_", " ")
        cells = [str(number), word, word.lower(), "_", tag, "_", head, label, "_", *(gold or "_")]
        rows.append("\t".join(cells) + "\n")
    return "".join(rows)


def write_corpus(folder):
    objects = "".join(
        "<object><name>{}</name><bndbox><xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax>"
        "<ymax>{}</ymax></bndbox></object>".format(chain, *box)
        for chain, box in BOXES.items()
    )
    size = "<size><width>400</width><height>300</height></size>"
    files = {
        **{f"trees/{name[0]}/{name}.conll": conll(tree) for name, tree in TREES.items()},
        "entities/Sentences/2.txt": MENTIONS + "\n",
        "entities/Annotations/2.xml": f"<annotation><filename>2.jpg</filename>{size}{objects}"
        "</annotation>",
        "multi30k/image_splits/val.txt": "1.jpg\n2.jpg\n",
        **{f"multi30k/raw/val.{code}": "\n".join(lines) + "\n" for code, lines in CAPTIONS.items()},
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, encoding="utf-8")
    return folder
