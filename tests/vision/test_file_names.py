import pytest

from scenebase import Document, Picture
from scenebase.schema.file_names import name_words


@pytest.mark.parametrize(
    ("id", "file", "words"),
    [
        ("golden-retriever-on-beach", None, "golden retriever on beach"),
        ("Paris 2024/IMG_2001", None, "Paris 2024"),
        ("pets/BlackCat_02 copy", None, "pets Black Cat"),
        ("train/steam_train.png", "steam_train", "steam train"),
        ("cafe\u0301", None, "café"),
        ("DCIM/PXL_20240101_120000123.MP", None, ""),
        ("Images/1000268201_693b08cb0e", None, ""),
        ("train2017/COCO_train2014_000000000009", None, ""),
        ("3F2504E0-4F89-11D3-ABCD-0305E82C3301", None, ""),
        ("row-17", "red_bicycle", "red bicycle"),
        ("zipped/old barn", "0123456789abcdef0123456789abcdef", "zipped old barn"),
    ],
)
def test_only_names_that_people_chose_give_words(id, file, words):
    picture = Picture(path=f"/home/someone/holidays/{file or id}.jpg")
    assert name_words(Document(f"mine:{id}", pictures=[picture])) == words
