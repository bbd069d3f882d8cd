"""The headers that people give each column, best first. All are compared after `squeeze`."""

from ladder_audit.log.recognize.vocabulary import words


def _numbered(stems: str, number: int) -> tuple[str, ...]:
    """Such as `player1`, `playera` and `playerone`."""
    marks = {1: ("1", "a", "one"), 2: ("2", "b", "two"), 3: ("3", "c", "three")}[number]
    return tuple(stem + mark for stem in stems.split() for mark in marks if stem + mark != "pa")


def _with_player(*words: str) -> tuple[str, ...]:
    return tuple(form for word in words for form in (word, f"{word}player", f"player{word}", f"{word}team"))


def _of_team(team: int, seat: int) -> tuple[str, ...]:
    """Such as `Team A Player 2`, or JSON's `team1.1`."""
    forms = (f"team{mark}{stem}{seat}" for mark in (team, " ab"[team]) for stem in ("player", "p"))
    return (*forms, f"t{team}p{seat}", f"team{team}{seat - 1}")


def _times(stems: str) -> tuple[str, ...]:
    forms = ("{}at", "{}", "{}datetime", "{}timestamp", "{}date", "date{}", "{}on", "{}time", "time{}")
    return tuple(form.format(stem) for stem in stems.split() for form in forms)


_SIDE_STEMS = "player p team side name user opponent competitor participant spieler joueur jugador speler"
# The pairs of columns that can hold a game's two sides, best first.
SIDES = (
    ("player1", "player2"),
    ("white", "black"),
    ("challenger", "defender"),
    ("home", "away"),
    ("player", "opponent"),
    ("red", "blue"),
    ("winner", "loser"),
)

_PLAYER = words("player name username user account member who nickname nick handle team spieler playerid userid")
_GAME_ID = words("gameid matchid gameno gamenumber matchno matchnumber")
_DEFENDER = _with_player("defender", "challenged", "challengee", "defending", "acceptor", "opponent")
_RESULT = words("result outcome gameresult matchresult res ergebnis resultat resultado uitslag ftr")
NOTES = words("note notes comment comments reason remarks")
STARTS = _times("started start begin began from kickoff")
ENDS = _times("ended end finished finish completed lastmove closed until to returned return")
ANY_TIME = words(
    "at playedat playedon dateplayed gamedate matchdate dateofgame dateofmatch datetime timestamp date played "
    "gametime matchtime utcdate dateandtime datum fecha data when day ts time utctime timeofday uhrzeit zeit"
)
CREATED = _times("created")
RECORDED = (*CREATED, *_times("submitted reported recorded"))

COMMON = {"ladder": words("ladder laddername ladderid"), "seq": words("seq sequence sequencenumber")}
SYNONYMS: dict[str, dict[str, tuple[str, ...]]] = {
    "games": {
        "player1": (*_numbered(_SIDE_STEMS, 1), "firstplayer", "1stplayer", "players0", *_of_team(1, 1)),
        "player2": (*_numbered(_SIDE_STEMS, 2), "secondplayer", "2ndplayer", "players1", *_of_team(2, 1)),
        "white": _with_player("white", "playerswhite", "weiss", "blancs", "blancas", "wit"),
        "black": _with_player("black", "playersblack", "schwarz", "noirs", "negras", "zwart"),
        "challenger": _with_player("challenger", "challenging", "challengedby", "herausforderer"),
        "defender": _DEFENDER,
        "home": _with_player("home", "host", "heim", "local"),
        "away": _with_player("away", "visitor", "visiting", "guest", "gast", "visitante"),
        "player": words("player name team your me"),
        "opponent": words("opponent opponents versus vs against"),
        "red": _with_player("red"),
        "blue": _with_player("blue"),
        "winner": _with_player(
            "winner", "winning", "wonby", "whowon", "victor", "winner1", "winners0", "sieger", "gewinner", "ganador"
        ),
        "loser": _with_player("loser", "losing", "looser", "defeated", "loser1", "losers0", "verlierer", "perdedor"),
        "partner1": (*words("partnera player1partner teammate1"), *_of_team(1, 2)),
        "partner2": (*words("partnerb player2partner teammate2"), *_of_team(2, 2)),
        "result": _RESULT,
        "draw": words("draw isdraw drawn tie istie tied"),
        "status": words("status state gamestatus matchstatus"),
        "game_id": (*_GAME_ID, "id", "uuid"),
        "score1": (*_numbered("score goals points pts", 1), "scoreft0", "score0", "scores0"),
        "score2": (*_numbered("score goals points pts", 2), "scoreft1", "scores1"),
        "termination": words("termination endreason endedby ending winreason victorystatus"),
        "plies": words("plies plycount ply halfmoves"),
        "opening": words("opening openingname"),
        "counted": words("counted counts iscounted"),
        "kind": words("kind gamekind"),
        "color_chooser": words("colorchooser colourchooser"),
        "dice_server": words("diceserver acts"),
        "time_control": words("timecontrol tc"),
        "clock": words("clock clocktype"),
        "issued_at": (*_times("issued challenged"), *words("challengedate dateofchallenge challengeissued")),
        "responded_at": _times("responded accepted answered replied"),
        "response": words("answer reply"),
        "agreed_at": _times("agreed"),
        "last_contact_at": _times("lastcontact"),
        "scheduled_at": _times("scheduled"),
    },
    "seats": {
        "game_id": (*_GAME_ID, "game", "match"),
        "player": _PLAYER,
        "place": words("place position finish rank placing"),
        "side": words("side team"),
    },
    "players": {
        "player": _PLAYER,
        "rank": words(
            "rank rung position pos place seed openingrank startingrank initialrank startrank "
            "startposition startingposition openingposition initialposition startingorder startingrung platz rang"
        ),
        "rating": words(
            "rating elo elorating openingrating startingrating initialrating startrating startingelo wertung"
        ),
        "wins": words("wins won w"),
        "losses": words("losses lost l"),
        "draws": words("draws drawn ties d"),
        "games": words("games played gamesplayed"),
        "born": words("born birthdate dateofbirth dob birthday"),
        "joined_club": words("joinedclub membersince"),
    },
    "events": {
        "at": ANY_TIME,
        "player": _PLAYER,
        "kind": words("kind type event eventtype action"),
        "value": words("value newname rung"),
        "note": NOTES,
    },
    "vacations": {"player": _PLAYER, "started_at": (*STARTS, "left"), "ended_at": (*ENDS, "back")},
    "challenges": {
        "issued_at": (*_times("issued challenged sent"), *ANY_TIME, *RECORDED),
        "defender": _DEFENDER,
        "response": words("response answer reply status"),
        "responded_at": _times("responded response answered replied"),
        "game_id": (*_GAME_ID, "game"),
    },
    "moves": {"game_id": (*_GAME_ID, "game"), "player": _PLAYER, "at": (*_times("moved move"), *ANY_TIME, *RECORDED)},
    "logins": {
        "player": _PLAYER,
        "at": (*_times("login loggedin"), *ANY_TIME, *RECORDED),
        "ip": words("ip ipaddress address ipaddr"),
        "device": words("device deviceid fingerprint"),
    },
    "standings": {
        "at": (*_times("published asof"), *ANY_TIME),
        "player": _PLAYER,
        "rank": words("rank rung position pos place ranking ladderposition currentrank finalrank platz rang"),
        "rating": words("rating elo elorating currentrating currentelo finalrating finalelo wertung"),
        "points": words("points pts score punkte"),
    },
    "corrections": {
        "game_id": (*_GAME_ID, "game"),
        "result": (*_RESULT, "newresult", "correctedresult"),
        "at": (*_times("corrected"), *ANY_TIME),
        "kind": words("kind type"),
        "note": NOTES,
    },
    "rulings": {
        "at": (*_times("ruled decided"), *ANY_TIME),
        "decision": words("decision ruling verdict outcome"),
        "finding": words("finding findingid"),
        "player": _PLAYER,
        "game_id": (*_GAME_ID, "game"),
        "penalty": words("penalty sanction punishment consequence action"),
        "note": NOTES,
    },
    "aliases": {"alias": words("alias spelling misspelling aka"), "player": (*_PLAYER, "canonical")},
    "ladders": {"ladder": (*COMMON["ladder"], "name")},
}
# Names of a sheet or a column.
OPENING_ORDER = words("startingorder openingorder startorder startingpositions openingpositions startpositions")

# Headers that mean the column only if its cells look the part.
WEAK_RESULT = words("score finalscore scores fulltime ft points")
WRITTEN_SCORE = words("score finalscore scores setscores matchscore")
WEAK_GAME_ID = words("game match no nr number")
WEAK_TIME = frozenset(words("at played data when day ts time start end from to begin finish finished completed"))
WEAK_TIME |= frozenset(words("started ended closed gametime matchtime zeit reported submitted recorded lastmove"))
SCORE_WORDS = words("score sets goals games frames legs points pts wins")  # sets decide a match, whatever the points
TALLIES = words("w l d p wins losses draws won lost drawn played games matches phone mobile")  # and no ranking figure
RATING_WORDS = words("rating elo")
RATING_MOMENTS = {"before": words("before pre old prior start"), "after": words("after post new end")}
SIDE_WORDS = words("player team name")  # when two columns have one of these
SHORT_SIDES = {"winner": ("w",), "loser": ("l",), "opponent": ("opp",)}
THIRD_PLAYER = (*_numbered("player p spieler", 3), "players2", "team12", "winner3", "winners2")
WINNERS_PARTNER = words("winner2 winnerpartner winnerspartner winners1")
LOSERS_PARTNER = words("loser2 loserpartner loserspartner losers1")
NAME_SUFFIXES = words("username displayname fullname nickname name nick login")
