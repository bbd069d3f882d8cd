"""Who won each game and how, from whatever a sheet says of it."""
