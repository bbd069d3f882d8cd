"""Settings for the conditions of play: answering challenges, colors, and finishing and reporting games."""

from typing import Literal

from ladder_audit.rules.settings.sentence import Family, any_on, stated
from ladder_audit.rules.values import Amount, Count, Duration


class ConditionFields(Family):
    compulsory_challenges: bool = stated(
        False,
        "A legal challenge must be accepted from the player immediately below, or when the defender has no game "
        "open. Absent players are excused and skipped. Deadlines bind only these challenges.",
    )
    must_accept: bool = stated(False, "Every legal challenge is compulsory. Absent players are excused.")
    decline_forfeits: bool = stated(
        True,
        true="Declining a compulsory challenge is a loss, at the time of the answer.",
        false="Declining a compulsory challenge moves nobody unless the log has a forfeit.",
        when=any_on("compulsory_challenges", "must_accept"),
    )
    answer_within: Duration | None = stated(None, "A challenge must be answered within {answer_within}.")
    play_within: Duration | None = stated(None, "A game must be finished within {play_within} of its challenge.")
    on_expiry: Literal["nothing", "void", "forfeit"] = stated(
        "nothing",
        void="A challenge that has no game lapses at its deadline.",
        forfeit="The challenger wins at the deadline, if the log has no game for the challenge.",
        when=any_on("answer_within", "play_within"),
    )
    absence_protects: bool = stated(False, "A player who gave notice of absence cannot be forfeited.")
    higher_chooses_color: bool = stated(
        False,
        "The higher player chooses color. After a drawn challenge from immediately below, the choice alternates for "
        "as long as such draws go on.",
    )
    abandoned_after: Duration | None = stated(
        None, "A started game must be finished. It is abandoned after {abandoned_after} of silence."
    )
    report_games: bool = stated(False, "Each game and its challenge must be reported.")
    prior_agreement: bool = stated(False, "The players must agree before a game starts that it will count.")
    dice_server_games: Count | None = stated(
        None,
        "A dice server is required if either player has more than {dice_server_games} games, and wins plus draws of "
        "at least {dice_server_ratio} times their losses.",
    )
    dice_server_ratio: Amount = 2
    competitive_training: bool = stated(False, "A training match counts only if played competitively.")
    stalled_after: Duration | None = stated(
        None, "A game with no communication for more than {stalled_after} may be adjudicated."
    )
