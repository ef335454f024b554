"""spaCy's side of the attachment benchmark. It runs in spaCy's own environment.

Reads a JSON list of texts, and prints its seconds and each text's tokens. Its arguments name
the components to leave out.
"""

import json
import sys
import time

import spacy

if __name__ == "__main__":
    texts = json.load(sys.stdin)
    pipeline = spacy.load("en_core_web_sm", exclude=sys.argv[1:])
    list(pipeline.pipe(texts[:20]))
    start = time.process_time()
    parsed = list(pipeline.pipe(texts, batch_size=64))
    seconds = time.process_time() - start
    tokens = [[(t.idx, t.idx + len(t), t.tag_, t.head.idx) for t in each] for each in parsed]
    json.dump([seconds, tokens], sys.stdout)
