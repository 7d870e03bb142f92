"""Work out each generation's measures, and keep their series and means."""
