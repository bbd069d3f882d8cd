"""The headers that people give each column, best first. All are compared after `squeeze`."""

from typing import NamedTuple


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


def _numbered(stems: str, number: str, letter: str, word: str) -> tuple[str, ...]:
    return tuple(stem + mark for stem in stems.split() for mark in (number, letter, word) if stem + mark != "pa")


def _with_player(*words: str) -> tuple[str, ...]:
    return tuple(form for word in words for form in (word, f"{word}player", f"player{word}", f"{word}team"))


def _times(stems: str) -> tuple[str, ...]:
    forms = ("{}at", "{}", "{}datetime", "{}timestamp", "{}date", "date{}", "{}on", "{}time", "time{}")
    return tuple(form.format(stem) for stem in stems.split() for form in forms)


_SIDE_STEMS = "player p team side name user opponent competitor participant spieler joueur jugador speler"


class Shape(NamedTuple):
    """Two columns that can hold a game's sides."""

    first: str
    second: str


SHAPES = (
    Shape("player1", "player2"),
    Shape("white", "black"),
    Shape("challenger", "defender"),
    Shape("home", "away"),
    Shape("player", "opponent"),
    Shape("red", "blue"),
    Shape("winner", "loser"),
)

_PLAYER = _words("player name username user account member who nickname nick handle team spieler playerid userid")
_GAME_ID = _words("gameid matchid gameno gamenumber matchno matchnumber")
_DEFENDER = _with_player("defender", "challenged", "challengee", "defending", "acceptor", "opponent")
_RESULT = _words("result outcome gameresult matchresult res ergebnis resultat resultado uitslag ftr")
_NOTE = _words("note notes comment comments reason")
STARTS = _times("started start begin began from")
ENDS = _times("ended end finished finish completed lastmove closed until to returned return")
ANY_TIME = _words(
    "at datetime timestamp date playedat playedon dateplayed played gamedate matchdate gametime matchtime utcdate "
    "dateandtime datum fecha data when day ts time utctime timeofday uhrzeit zeit kickoff"
)
CREATED = _times("created submitted reported recorded")

COMMON = {"ladder": _words("ladder laddername ladderid"), "seq": _words("seq sequence sequencenumber")}
SYNONYMS: dict[str, dict[str, tuple[str, ...]]] = {
    "games": {
        "player1": (*_numbered(_SIDE_STEMS, "1", "a", "one"), "firstplayer", "1stplayer", "players0"),
        "player2": (*_numbered(_SIDE_STEMS, "2", "b", "two"), "secondplayer", "2ndplayer", "players1"),
        "white": _with_player("white", "playerswhite", "weiss", "blancs", "blancas", "wit"),
        "black": _with_player("black", "playersblack", "schwarz", "noirs", "negras", "zwart"),
        "challenger": _with_player("challenger", "challenging", "challengedby", "herausforderer"),
        "defender": _DEFENDER,
        "home": _with_player("home", "host", "heim", "local"),
        "away": _with_player("away", "visitor", "visiting", "guest", "gast", "visitante"),
        "player": _words("player name team"),
        "opponent": _words("opponent versus vs against"),
        "red": _with_player("red"),
        "blue": _with_player("blue"),
        "winner": _with_player("winner", "winning", "wonby", "victor", "winner1", "sieger", "gewinner", "ganador"),
        "loser": _with_player("loser", "losing", "looser", "defeated", "loser1", "verlierer", "perdedor"),
        "partner1": _words("partner1 partnera player1partner teammate1 winner2 winnerpartner"),
        "partner2": _words("partner2 partnerb player2partner teammate2 loser2 loserpartner"),
        "result": _RESULT,
        "draw": _words("draw isdraw drawn tie istie tied"),
        "game_id": (*_GAME_ID, "id", "uuid"),
        "score1": (*_numbered("score goals points pts", "1", "a", "one"), "scoreft0", "score0", "scores0"),
        "score2": (*_numbered("score goals points pts", "2", "b", "two"), "scoreft1", "scores1"),
        "termination": _words("termination endreason endedby ending winreason victorystatus"),
        "plies": _words("plies plycount ply halfmoves"),
        "opening": _words("opening openingname"),
        "counted": _words("counted counts iscounted"),
        "kind": _words("kind gamekind"),
        "color_chooser": _words("colorchooser colourchooser"),
        "dice_server": _words("diceserver acts"),
        "time_control": _words("timecontrol tc"),
        "clock": _words("clock clocktype"),
        "agreed_at": _times("agreed"),
        "last_contact_at": _times("lastcontact"),
        "scheduled_at": _times("scheduled"),
    },
    "seats": {
        "game_id": (*_GAME_ID, "game", "match"),
        "player": _PLAYER,
        "place": _words("place position finish rank placing"),
        "side": _words("side team"),
    },
    "players": {
        "player": _PLAYER,
        "rank": _words("rank rung position pos place seed openingrank startingrank initialrank"),
        "rating": _words("rating elo openingrating startingrating initialrating"),
        "wins": _words("wins won w"),
        "losses": _words("losses lost l"),
        "draws": _words("draws drawn ties d"),
        "games": _words("games played gamesplayed"),
        "born": _words("born birthdate dateofbirth dob birthday"),
        "joined_club": _words("joinedclub membersince"),
    },
    "events": {
        "at": ANY_TIME,
        "player": _PLAYER,
        "kind": _words("kind type event eventtype action"),
        "value": _words("value newname rung"),
        "note": _NOTE,
    },
    "vacations": {"player": _PLAYER, "started_at": (*STARTS, "left"), "ended_at": (*ENDS, "back")},
    "challenges": {
        "issued_at": (*_times("issued challenged sent"), *ANY_TIME, *CREATED),
        "defender": _DEFENDER,
        "response": _words("response answer reply status"),
        "responded_at": _times("responded response answered replied"),
        "game_id": (*_GAME_ID, "game"),
    },
    "moves": {"game_id": (*_GAME_ID, "game"), "player": _PLAYER, "at": (*_times("moved move"), *ANY_TIME, *CREATED)},
    "logins": {
        "player": _PLAYER,
        "at": (*_times("login loggedin"), *ANY_TIME, *CREATED),
        "ip": _words("ip ipaddress address ipaddr"),
        "device": _words("device deviceid fingerprint"),
    },
    "standings": {
        "at": (*_times("published asof"), *ANY_TIME),
        "player": _PLAYER,
        "rank": _words("rank rung position pos place ranking"),
        "rating": _words("rating elo"),
        "points": _words("points pts score"),
    },
    "corrections": {
        "game_id": (*_GAME_ID, "game"),
        "result": (*_RESULT, "newresult", "correctedresult"),
        "at": (*_times("corrected"), *ANY_TIME),
        "kind": _words("kind type"),
        "note": _NOTE,
    },
    "aliases": {"alias": _words("alias spelling misspelling aka"), "player": (*_PLAYER, "canonical")},
    "ladders": {"ladder": (*COMMON["ladder"], "name")},
}

# Headers that mean the column only if its cells look the part.
WEAK_RESULT = _words("score finalscore scores fulltime ft points")
WEAK_GAME_ID = _words("game match no nr number")
WEAK_TIME = frozenset(_words("at played data when day ts time start end from to begin finish finished completed"))
WEAK_TIME |= frozenset(_words("started ended closed gametime matchtime zeit reported submitted recorded lastmove"))
SCORE_WORDS = _words("score goals points pts games sets wins")
NAME_SUFFIXES = _words("username displayname fullname nickname name nick login")
