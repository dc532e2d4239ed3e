"""Runs in meaningful-memory's environment: scores every memory of FOLDER, then reflects."""

import sys

import meaningful_memory as peer


class Uncapped(peer.MemoryStore):
    """It would read only the newest 100 to 500."""

    def get_all(self, state="active", limit=None):
        return super().get_all(state, sys.maxsize)


config = peer.MeaningfulConfig()
config.store.max_active_memories = 0
store = Uncapped(sys.argv[1])
memories = sorted(store.get_all(), key=lambda memory: memory.created_at)
assert memories
for earlier, memory in enumerate(memories):
    memory.novelty_score = peer.compute_novelty(memory, memories[:earlier])["composite"]
peer.find_resonant_memories(memories)
peer.run_full_reflection(store, config)  # which works out the weights
