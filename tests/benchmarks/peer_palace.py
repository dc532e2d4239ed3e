"""Runs in MemPalace's environment: PALACE QUERY... prints the seconds of each warm search."""

import json
import sys
import time

from mempalace.searcher import search_memories


def search(query):
    start = time.perf_counter()
    found = search_memories(query, sys.argv[1], n_results=10)
    assert found.get("results"), found
    return time.perf_counter() - start


search("a first search, which loads the model")
print(json.dumps([search(query) for query in sys.argv[2:]]))
