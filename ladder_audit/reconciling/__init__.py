"""Compare the standings that a ladder published with a replay of its games, and find the cause of each difference.

`compare_tables` is the way in. It takes each ladder's published tables in order:

1. Replay up to the next table, knowing only the corrections made by then, and compare (`table_by_table`, `tables`).
2. If the two differ, that is a *divergence* (`divergences`). Ask whether the log proves the table wrong, or whether a
   keeper who made no slip could have published it too (`table_doubts`, `missing_facts`, `same_day_orders`).
3. List the slips that a keeper might have made, such as a result left out, reversed or applied late (`hypotheses`).
   Rewind the replay, make each slip, and keep those that give this table and the most after it (`search`, `rewind`).
   The search is limited by a count of steps, never by the clock (`budget`).
4. Go on with the likeliest slip made, or else from the table as published, so that one fault is reported once.
   `diagnosis` directs steps 2 to 4.

Club points add up in any order, so they need no rewinding: a slip's effect is worked out by arithmetic
(`points_tables`, `points_diagnosis`). Ratings that are published game by game need no search (`game_ratings`).
"""
