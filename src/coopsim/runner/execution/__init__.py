"""Play the runs of a plan in batches, on threads or on a cluster, and tell of each as it ends."""
