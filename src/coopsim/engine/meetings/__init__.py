"""Who meets whom: everyone in a generation, or in an asynchronous event only the agents that are compared."""
