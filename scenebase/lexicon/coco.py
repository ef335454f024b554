"""COCO's 80 classes of objects, which detectors find and the CHAIR metric counts."""


def synset_table(listed: str) -> dict[str, str]:
    """A word stands for its first noun sense, unless `=` gives another."""
    entries = (entry.partition("=") for entry in listed.split())
    return {word.replace("_", " "): synset or f"{word}.n.01" for word, _, synset in entries}


CLASSES = synset_table(
    """
    person bicycle car motorcycle airplane bus train truck boat traffic_light
    fire_hydrant=fireplug.n.01 stop_sign=street_sign.n.01 parking_meter bench bird cat dog horse
    sheep cow elephant bear zebra giraffe backpack umbrella handbag=bag.n.04 tie=necktie.n.01
    suitcase=bag.n.06 frisbee skis=ski.n.01 snowboard sports_ball=ball.n.01 kite=kite.n.03
    baseball_bat baseball_glove skateboard surfboard tennis_racket bottle
    wine_glass=wineglass.n.01 cup fork knife spoon bowl banana=banana.n.02 apple sandwich orange
    broccoli=broccoli.n.02 carrot=carrot.n.03 hot_dog=hotdog.n.02 pizza donut=doughnut.n.02
    cake=cake.n.03 chair couch=sofa.n.01 potted_plant=pot_plant.n.01 bed dining_table
    toilet=toilet.n.02 tv=television_receiver.n.01 laptop mouse=mouse.n.04
    remote=remote_control.n.01 keyboard cell_phone=cellular_telephone.n.01
    microwave=microwave.n.02 oven toaster=toaster.n.02 sink refrigerator book=book.n.02 clock
    vase scissors teddy_bear=teddy.n.01 hair_drier=hand_blower.n.01 toothbrush
    """
)
"""Each name with its synset."""
