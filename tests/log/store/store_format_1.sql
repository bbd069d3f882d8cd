-- A store as format 1 writes it. Users have such files, so this one never changes and must always open.

CREATE TABLE events(ladder VARCHAR, "at" TIMESTAMP, player VARCHAR, kind VARCHAR, "value" VARCHAR, player_as_written VARCHAR, source_file VARCHAR, source_line UINTEGER);
INSERT INTO events VALUES (NULL, '2024-01-16 11:00:00', 'Lovelace', 'rename', 'Lovelace', 'ada', 'events.csv', 2);

CREATE TABLE games(ladder VARCHAR, game_id VARCHAR, started_at TIMESTAMP, ended_at TIMESTAMP, player1 VARCHAR, player2 VARCHAR, result VARCHAR, started_at_precision VARCHAR, ended_at_precision VARCHAR, venue VARCHAR, player1_as_written VARCHAR, id_occurrence UINTEGER, source_file VARCHAR, source_line UINTEGER);
INSERT INTO games VALUES ('main', '1ytyjnnc5d8n', '2024-01-11 23:00:00', '2024-01-12 23:00:00', 'Lovelace', 'bo', '1-0', 'day', 'day', 'Pub', 'ada', 0, 'games.csv', 2);
INSERT INTO games VALUES ('main', 'fwdj90fhwzm2', '2024-01-20 17:30:00', NULL, 'bo', 'cy', '*', NULL, NULL, NULL, NULL, 0, 'games.csv', 4);

CREATE TABLE ladder_audit("key" VARCHAR, "value" VARCHAR);
INSERT INTO ladder_audit VALUES ('format_version', '1');
INSERT INTO ladder_audit VALUES ('options', '{"tz": "Europe/Paris", "order": "time", "exact_names": false}');

CREATE TABLE rejected("table" VARCHAR, file VARCHAR, line BIGINT, "column" VARCHAR, "value" VARCHAR, problem VARCHAR, remedy VARCHAR, "row" VARCHAR, ladder VARCHAR, "at" TIMESTAMP, "until" TIMESTAMP);
INSERT INTO rejected VALUES ('games', 'games.csv', 3, 'p2', 'bo', 'a player faces or partners themselves', 'correct one of the names', '{"player1":"bo","player2":"bo","started_at":"2024-01-13 23:00:00.000000+00:00","started_at_precision":"day","ended_at":"2024-01-14 23:00:00.000000+00:00","ended_at_precision":"day","result":"1-0","venue":null,"ladder":"main","player1_as_written":null,"id_occurrence":"0","game_id":"0ddycr53cgjc"}', 'main', '2024-01-13 23:00:00', '2024-01-14 23:00:00');
