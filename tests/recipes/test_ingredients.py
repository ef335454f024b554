import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scenebase.flows.durations import duration_of
from scenebase.flows.ingredients import read_ingredient


@pytest.mark.parametrize(
    ("line", "amount", "unit", "food", "preparation"),
    [
        ("1 1/2 cups rye flour, sifted", 1.5, "cup", "rye flour", "sifted"),
        ("2¼ tsp. dried yeast", 2.25, "teaspoon", "dried yeast", None),
        ("250g/9oz finely chopped leeks", 250, "gram", "leeks", "finely chopped"),
        ("0,5 l milk", 0.5, "litre", "milk", None),
        ("2 (14-ounce) cans lentils, rinsed", 2, "can", "lentils", "rinsed"),
        ("¼ cup plus 2 T sugar", 0.375, "cup", "sugar", None),
        ("Two large eggs (beaten)", 2, None, "eggs", "beaten"),
        ("A pinch of saffron", 1, "pinch", "saffron", None),
        ("4 garlic cloves crushed", 4, "clove", "garlic", "crushed"),
        ("a little parsley", None, None, "parsley", None),
        ("6 cloves", 6, None, "cloves", None),
        ("Juice of 2 limes", 2, None, "limes", "Juice"),
        ("2 boneless, skinless duck legs", 2, None, "boneless, skinless duck legs", None),
        ("Polenta: 80 g", 80, "gram", "Polenta", None),
        ("Salt and pepper to taste", None, None, "Salt and pepper", None),
        ("2% milk", None, None, "2% milk", None),
        ("For the icing:", None, None, "", None),
    ],
)
def test_parts_of_a_line(line, amount, unit, food, preparation):
    read = read_ingredient(line)
    assert (read.amount, read.unit, read.food, read.preparation) == (
        amount,
        unit,
        food,
        preparation,
    )


@pytest.mark.parametrize(
    ("line", "foods"),
    [
        ("1 l fish or vegetable stock", ["fish stock", "vegetable stock"]),
        ("2 tbsp tahini or peanut butter", ["tahini", "peanut butter"]),
        ("1 shallot (or leek), sliced", ["shallot", "leek"]),
        ("1 tsp salt (or more to taste)", ["salt"]),
    ],
)
def test_alternatives(line, foods):
    read = read_ingredient(line)
    assert [read.food, *read.alternatives] == foods


def test_ranges_and_options():
    read = read_ingredient("2-3 sprigs dill (optional)")
    assert (read.amount, read.most, read.food, read.optional) == (2, 3, "dill", True)
    assert not read_ingredient("1 cup oats, plus more if desired").optional


@pytest.mark.parametrize(
    ("step", "minutes"),
    [
        ("Fry for 5 minutes, then simmer for 1 hour 15 mins.", (80, 80)),
        ("Bake at 180 for 25-30 minutes, turning every 10 minutes.", (25, 30)),
        ("Grill 2 to 3 minutes per side.", (4, 6)),
        ("Chill for 30 minutes to 1½ hours.", (30, 90)),
        ("Cook on low for 8 hours or on high for 4 hours.", (240, 480)),
        ("Boil for ten minutes. Meanwhile, fry the leek for 4 minutes.", (10, 10)),
        ("Soak overnight.", (480, 720)),
        ("中火で10分煮る。", (10, 10)),
        ("Store in a tin for 3 days.", None),
        ("Add 2 cups of water.", None),
    ],
)
def test_durations(step, minutes):
    assert duration_of(step) == (minutes and tuple(60 * each for each in minutes))


PARTS = "1 1/0 ½ 2.5 , - ( ) : / + or of a cup T oz x juice for minutes hour dozen é İ ² 卵 salt"


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*PARTS.split(), " ", " ", " "])).map("".join) | st.text())
def test_any_text_is_read(text):
    read = read_ingredient(text)
    start, end = read.span
    assert not read.food or text[start:end].strip()
    least, most = duration_of(text) or (0, 0)
    assert 0 <= least <= most
