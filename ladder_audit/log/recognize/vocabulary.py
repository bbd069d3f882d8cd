"""The words that people write in cells, and what they mean."""

import re
import unicodedata


def squeeze(text: str) -> str:
    """Text without case, accents, spacing or punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", text).casefold())


def words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


def _meanings(**spellings: str) -> dict[str, str]:
    return {squeeze(word): meaning for meaning, text in spellings.items() for word in (meaning, *words(text))}


BLANKS = frozenset(("na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "nil", "\\n", "-", "--", "–", "—", "?"))

BOOLEANS = dict.fromkeys(("true", "t", "yes", "y", "1", "x", "✓", "on", "ja", "wahr", "oui", "vrai", "si", "sí"), True)
BOOLEANS |= dict.fromkeys(("false", "f", "no", "n", "0", "off", "nein", "falsch", "non", "faux", "falso"), False)

_ANSWERS = _meanings(accepted="accept yes y true", declined="decline refused refuse rejected no n")
_ANSWERS |= dict.fromkeys(("pending", "unanswered", "open", "false"), "")  # `false` is a box that is not yet ticked

WORDS = {
    "games.kind": _meanings(
        ladder="laddergame laddermatch",
        league_away="awayleague",
        league_home="homeleague",
        league_playoff="leagueplayoffs",
        cup="cupgame cupmatch kingscup rookscup bishopscup pawnscup",
    ),
    "games.time_control_unit": _meanings(minutes="minute min mins m", seconds="second sec secs s"),
    "games.clock": _meanings(digital="electronic dgt", analog="analogue mechanical"),
    "events.kind": _meanings(
        join="joined joins enter entered rejoin rejoined",
        leave="left leaves quit resign resigned withdraw withdrew withdrawn",
        move_to="movedto",
        rename="renamed namechange",
        member_start="membershipstart",
        member_end="membershipend",
        waitlist_join="waitinglistjoin",
        waitlist_leave="waitinglistleave",
        sign_in="signedin checkin checkedin",
    ),
    "games.response": _ANSWERS,
    "challenges.response": _ANSWERS,
    "corrections.kind": _meanings(clerical="typo", restored="restore", cancelled="canceled cancel"),
    "rulings.decision": _meanings(upheld="uphold upholds", dismissed="dismiss dismisses rejected notupheld"),
    "rulings.penalty": _meanings(
        void="voided annul annulled", reverse="reversed", bottom="tobottom tothebottom", remove="removed removal"
    )
    | {"nopenalty": ""},
}

DRAW_WORDS = frozenset(words("d draw drawn drew tie tied t remis remise unentschieden empate stalemate"))
OPEN_WORDS = frozenset(words("open ongoing inprogress playing pending unfinished started live active inplay running"))
OPEN_WORDS |= {"unterminated", "adjourned"}
UNPLAYED_WORDS = frozenset(words("tbd tba scheduled upcoming postponed notplayed unplayed notstarted"))
FINISHED_WORDS = frozenset(words("complete done played ended over closed final ft fulltime aet archived beendet"))
FINISHED_WORDS |= frozenset(words("confirmed approved accepted verified validated valid ok official rated recorded"))
VOID_WORDS = frozenset(words("void voided annulled cancelled canceled aborted deleted"))
TOTAL_WORDS = frozenset(words("total totals grandtotal sum summe gesamt totaal totale average"))
# Written where a name should be.
PLACEHOLDERS = frozenset(words("bye tbd tba draw tie unknown anonymous"))
