"""The autographer: an agent offers a fragment, and the garden decides whether it becomes a memory."""
