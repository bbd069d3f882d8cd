"""Spellings, aliases, renames and game ids."""

import pytest

import ladder_audit as la
from ladder_audit.log.loader import Loader
from tests.log.helpers import DRAW, LOSS, WIN, column, games, refusal, warned, write, write_tables


def suggested(source) -> list[tuple[str, str]]:
    loader = Loader([source], {}, {"skip_bad_rows": True})
    loader.log()
    return loader.suggested_aliases().rows()


def test_case_spaces_and_unicode_form_make_no_new_player(tmp_path):
    path = write(tmp_path, "winner,loser\n Jose\u0301,bo\nBO ,JOSÉ\n")
    assert games(la.load(path)) == [("José", "bo", WIN), ("bo", "José", WIN)]
    assert len({name for game in games(la.load(path, exact_names=True)) for name in game[:2]}) == 4


def test_the_spelling_shown_is_that_of_players_or_else_of_the_top_row(tmp_path):
    write_tables(tmp_path, games="date,winner,loser\n2024-01-14,ADA,Bo\n2024-01-13,ada,bo", players="player\nAda")
    assert games(la.load(tmp_path)) == [("Ada", "Bo", WIN)] * 2


def test_names_that_look_like_blanks_or_numbers(tmp_path):
    log = la.load(write(tmp_path, "p1,p2,winner\n007,7,7\nNA,None,NA\nnull,nan,nan"))
    assert games(log) == [("007", "7", LOSS), ("NA", "None", WIN), ("null", "nan", LOSS)]


def test_aliases_apply_before_validation(tmp_path):
    write_tables(tmp_path, games="p1,p2,winner\nada,bo,Bobby", aliases="alias,player\nbobby,bob\nbob,bo")
    log = la.load(tmp_path)
    assert games(log) == [("ada", "bo", LOSS)]
    assert log.player("BOBBY") == "bo"


def test_attached_aliases_add_to_those_of_the_folder(tmp_path):
    folder = write_tables(tmp_path / "log", games="winner,loser\nx,y", aliases="alias,player\nx,ada")
    more = write(tmp_path, "alias,player\ny,bo", "aliases.csv")
    assert games(la.load(folder, tables={"aliases": more})) == [("ada", "bo", WIN)]


@pytest.mark.parametrize(("rows", "cause"), [("x,y\ny,x", "circle"), ("x,ada\nx,bo", "already given")])
def test_aliases_must_mean_one_player(tmp_path, rows, cause):
    assert cause in refusal(write_tables(tmp_path, games="winner,loser\nada,bo", aliases=f"alias,player\n{rows}"))


def test_an_old_name_means_its_player_until_someone_joins_under_it(tmp_path):
    games_csv = "date,winner,loser\n2024-01-01,ada,bo\n2024-01-15,ada,bo\n2024-02-15,ada,lovelace"
    events = "at,player,kind,value\n2024-01-10,ada,rename,lovelace\n2024-02-01,ada,join,"
    log = la.load(write_tables(tmp_path, games=games_csv, events=events))
    assert games(log) == [("lovelace", "bo", WIN), ("lovelace", "bo", WIN), ("ada", "lovelace", WIN)]


def test_players_given_by_their_ids_get_their_names(tmp_path):
    write_tables(tmp_path, games="player1_id,player2_id,winner_id\n1,2,2", players="id,name\n1,ada\n2,bo")
    assert games(la.load(tmp_path)) == [("ada", "bo", LOSS)]


def test_a_players_table_that_matches_no_game_gets_a_warning(tmp_path):
    write_tables(tmp_path, games="winner,loser\n1,2", players="name\nada\nbo")
    assert warned(la.load(tmp_path), "nobody in the players table has a game")


def test_misspellings_are_suggested_and_not_merged(tmp_path):
    rows = ["Margaret,bo"] * 4 + ["Magraret,bo", "O'Neil,bo", "O’Neil,bo"]
    path = write(tmp_path, "\n".join(["winner,loser", *rows]))
    assert suggested(path) == [("Magraret", "Margaret"), ("O’Neil", "O'Neil")]
    log = la.load(path)
    assert len(set(column(log, "player1"))) == 4
    assert warned(log, "kept apart", "O’Neil")


def test_a_winner_who_is_neither_player_is_matched_to_the_nearer(tmp_path):
    path = write(tmp_path, "p1,p2,winner\nJonathan,bo,Jon\nJonathan,bo,Jonathan\nJonathan,bo,stranger")
    assert suggested(path) == [("Jon", "Jonathan")]


@pytest.mark.parametrize(
    "rows",
    [
        ["Nigeria,x"] * 5 + ["Niger,x"],
        ["ada1,x"] * 5 + ["ada2,x", "ada12,x"],
        ["Tim,x"] * 5 + ["Tom,x"],
        ["Maria,x"] * 5 + ["Mario,Maria"],
        ["Iran,x", "Iraq,x"] * 5,
    ],
)
def test_names_that_are_merely_alike_are_not_suggested(tmp_path, rows):
    assert suggested(write(tmp_path, "\n".join(["winner,loser", *rows]))) == []


def test_generated_ids_never_change(tmp_path):
    """Stores and users' corrections tables hold these ids."""
    content = "date,p1,p2,result\n2024-01-13,ada,bo,1-0\n2024-01-13,ada,bo,1-0\n2024-01-14T18:30:00Z,Zoë,bo,0-1"
    assert column(la.load(write(tmp_path, content)), "game_id") == ["1nn3n0a5m1s2", "mqcr972ks706", "qpb2vyn967tw"]
    content = "ladder,p1,partner1,p2,partner2,result\nDoubles,a,b,c,d,1-0"
    assert column(la.load(write(tmp_path, content)), "game_id") == ["bcznzm30z1ny"]


def test_generated_ids_survive_a_longer_reordered_export_and_a_rename(tmp_path):
    first = la.load(write(tmp_path / "1", "date,winner,loser\n2024-01-13,ada,bo\n2024-01-14,bo,cy"))
    longer = "date,winner,loser\n2024-01-15,cy,di\n2024-01-14,Bob,CY\n2024-01-13,ada,Bob"
    later = write_tables(tmp_path / "2", games=longer, events="at,player,kind,value\n2024-01-20,bo,rename,Bob")
    assert column(la.load(later), "game_id")[:2] == column(first, "game_id")


def test_identical_rows_without_ids_are_separate_games(tmp_path):
    assert len(set(column(la.load(write(tmp_path, "winner,loser\na,b\na,b")), "game_id"))) == 2


@pytest.mark.parametrize("header", ["game_id", "Game"])
def test_a_row_repeated_whole_counts_once(tmp_path, header):
    log = la.load(write(tmp_path, f"{header},p1,p2,result\n1,a,b,draw\n2,a,b,1-0\n1,a,b,draw"))
    assert games(log) == [("a", "b", DRAW), ("a", "b", WIN)]
    assert warned(log, "line 4", "counts once")


def test_a_draw_reported_by_both_players_counts_once(tmp_path):
    log = la.load(write(tmp_path, "game_id,player,opponent,result\n1,a,b,D\n1,b,a,D\n2,a,b,L\n2,b,a,W"))
    assert games(log) == [("a", "b", DRAW), ("a", "b", LOSS)]


def test_names_that_a_published_table_lists_apart_are_not_misspellings(cli, tmp_path):
    played = "winner,loser\n" + "David L,Ann\n" * 4 + "David H,Ann\n"
    assert "David H" in cli("validate", write_tables(tmp_path, games=played)).out
    write_tables(tmp_path, standings="player,rank\nDavid L,1\nDavid H,2\nAnn,3\n")
    assert "David H" not in cli("validate", tmp_path).out
