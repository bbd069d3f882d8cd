"""Give a sheet the shape of a table, with one row for each game, seat or published place."""
