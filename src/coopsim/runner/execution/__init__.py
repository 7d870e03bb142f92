"""Play the runs of a plan in batches, on threads or on a cluster, and hand them to a keeper."""
