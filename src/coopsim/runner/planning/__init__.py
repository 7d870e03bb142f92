"""Before any run is played: check the experiment, work out its cells, and see that they fit in memory."""
