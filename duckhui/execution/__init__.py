"""Mining more baskets than fit in memory: partition, mine each partition, merge."""
