"""Settings as plain sentences. `rules NAME`, a result's assumptions and the docs all come from here."""

from collections.abc import Callable, Iterator, Mapping
from datetime import time, timedelta
from string import Formatter
from typing import NamedTuple

from ladder_audit import text
from ladder_audit.rules.settings import Settings
from ladder_audit.rules.settings.accounts import SuspicionSettings

_Applies = Callable[[Settings], object]


class Sentence(NamedTuple):
    """One setting in words: a template for when it is on, or one for each value (`...` for any other)."""

    setting: str
    says: str | Mapping[object, str]
    applies: _Applies = lambda _: True

    def template(self, value: object) -> str | None:
        if isinstance(self.says, str):
            return None if value is None or value is False else self.says
        return self.says.get(value, self.says.get(...) if value is not None else None)


def _moving(*movements: str) -> _Applies:
    return lambda settings: settings.movement in movements


def _with(*names: str) -> _Applies:
    return lambda settings: any(getattr(settings, name) not in (None, False) for name in names)


def _on_rungs(settings: Settings) -> bool:
    return settings.ranked_by == "rung"


def _with_elo(settings: Settings) -> bool:
    return settings.has_ratings and settings.movement != "point_exchange"


_exchange, _points, _clocked = _moving("point_exchange"), _moving("club_points"), _with("move_clock", "move_hours")

SECTIONS: dict[str, list[Sentence]] = {
    "Movement": [
        Sentence(
            "movement",
            {
                "leapfrog": "A lower winner takes the loser's rung, and those between move down one.",
                "leapfrog_and_step": "A lower winner takes the loser's rung. A higher winner moves up one.",
                "challenger_leapfrog": "A challenger who wins from below moves directly above the defender.",
                "swap": "A lower winner and the loser trade rungs.",
                "halfway": "A lower winner climbs half the gap.",
                "halfway_and_drop": "A lower winner climbs half the gap. A loser still on their rung then drops one.",
                "leapfrog_and_drop": "A lower winner takes the loser's rung. The loser drops, more for a wider gap.",
                "elo": "Players are ranked by Elo rating. A team's rating is its mean.",
                "point_exchange": "Players are ranked by rating. A winner takes base and bonus points from the loser.",
                "club_points": "Players are ranked by points ({win_points} for a win, {draw_points} for a draw), then "
                "games played, then cumulative score. Full ties share a rank.",
            },
        ),
        Sentence(
            "climb_rounding", "Half of an odd gap is rounded {climb_rounding}.", _moving("halfway", "halfway_and_drop")
        ),
        Sentence(
            "drop_table",
            {
                None: "No drop table is given, so the loser of an upset drops {drop_least}, plus {drop_per_ten} for "
                "every ten rungs of the gap, rounded down.",
                ...: "By gap, the loser of an upset drops: {drop_table}.",
            },
            _moving("leapfrog_and_drop"),
        ),
        Sentence(
            "beaten_lower_drops",
            {
                True: "A player beaten by a higher one drops one rung.",
                False: "A player beaten by a higher one stays put.",
            },
            _on_rungs,
        ),
        Sentence(
            "entry",
            {
                "first_game": "A newcomer enters at the bottom on joining or playing.",
                "first_win": "A newcomer is unranked until their first win, and then enters at the bottom.",
            },
            _on_rungs,
        ),
        Sentence(
            "on_draw",
            {
                "nothing": "A draw moves nobody.",
                "lower_wins": "A draw moves players as if the lower one had won.",
                "lower_moves_below": "A draw moves the lower player to just below the higher.",
            },
            _on_rungs,
        ),
        Sentence(
            "on_timeout",
            {
                "remove": "A player who times out loses, and is removed from the ladder.",
                "void": "A game that ends in a timeout does not count.",
            },
        ),
        Sentence("tz", "Midnights, weekends and club nights are in {tz}."),
    ],
    "Ratings and points": [
        Sentence("show_elo", "The rating column is Elo, as a stand-in: it moves nobody.", _on_rungs),
        Sentence("start", "Ratings start at {start}.", lambda settings: settings.has_ratings),
        Sentence("k", "Elo's K is {k}, and {elo_scale} points make odds of ten to one.", _with_elo),
        Sentence("round_elo", "Each change is rounded to a whole number.", _with_elo),
        Sentence("truncate_elo", "Each change is cut to a whole number, towards zero.", _with_elo),
        Sentence(
            "base_table",
            {
                None: "No base table is given, so base points are {base_even} less the winner's lead over "
                "{base_divisor}, kept within {base_least} to {base_most}.",
                ...: "By the winner's lead, base points are: {base_table}.",
            },
            _exchange,
        ),
        Sentence("bonus_pivot", "The bonus is {bonus_pivot} less the winner's lead, over {bonus_divisor}.", _exchange),
        Sentence(
            "halves",
            {
                "away_from_zero": "Points are whole numbers, with halves rounded away from zero.",
                "to_even": "Points are whole numbers, with halves rounded to the even one.",
            },
            _exchange,
        ),
        Sentence(
            "draw_most",
            "A draw moves the gap over {draw_divisor}, at most {draw_most}, to the lower player.",
            _exchange,
        ),
        Sentence(
            "newcomer_games",
            "Each of a player's first {newcomer_games} games earns {newcomer_points} points more.",
            lambda settings: settings.has_ratings,
        ),
        Sentence(
            "newcomer_winner_only",
            {
                True: "Only the winner earns newcomer points.",
                False: "Newcomer points are earned whatever the result.",
            },
            lambda settings: settings.has_ratings and settings.newcomer_games,
        ),
        Sentence("games_tiebreak", "On equal points, the player with {games_tiebreak} games is higher.", _points),
        Sentence(
            "cumulative",
            {
                "every_night": "The cumulative score adds up a player's total after every night, absent or not.",
                "nights_played": "The cumulative score adds up a player's total after each night that they played.",
            },
            _points,
        ),
        Sentence(
            "league_games",
            "In a week with a ladder night, an away league result counts if it is better than the "
            "ladder result, and a home one if played on that night. Playoffs never count.",
            _points,
        ),
    ],
    "Who may play whom": [
        Sentence(
            "challenge_range",
            {
                "pyramid": "A player may challenge to the left in their row of the pyramid, or to the right in the row "
                "above. Rung 3 may challenge rung 1.",
                ...: "A challenge may reach {challenge_range} rungs.",
            },
        ),
        Sentence(
            "range_share",
            "It may reach {range_share} times the challenger's rung, if that is more.",
            _with("challenge_range"),
        ),
        Sentence(
            "edge_challengers",
            "A challenger in the top or bottom {edge_challengers} may take on anyone in the "
            "top or bottom {edge_targets}.",
            _with("challenge_range"),
        ),
        Sentence(
            "publish_every",
            {
                None: "Range is judged on the rungs at that very moment.",
                ...: "Range is judged on the standings last published, every {publish_every}.",
            },
            _with("challenge_range"),
        ),
        Sentence("rechallenge_wait", "After a game ends, the pair must wait {rechallenge_wait} to start another."),
        Sentence(
            "rechallenge_by",
            {
                "either": "The wait binds both players, whoever challenged.",
                "same_challenger": "The wait binds only the player who challenged last time.",
            },
            _with("rechallenge_wait"),
        ),
        Sentence("challenge_cap", "A player may have {challenge_cap} games open as challenger."),
        Sentence("accept_cap", "A player may have {accept_cap} games open as defender."),
        Sentence("open_per_pair", "A pair may have {open_per_pair} open at a time."),
        Sentence(
            "rematch_wait", "A game does not count if the pair started a counted one less than {rematch_wait} before."
        ),
        Sentence("rematch_top", "That holds only if either player is in the top {rematch_top}.", _with("rematch_wait")),
    ],
    "Each midnight": [
        Sentence("inactivity", "A player with no counted game for {inactivity} is removed."),
        Sentence(
            "defenses",
            "The top {defense_top} must make {defenses} defenses in every {defense_window}, or drop "
            "{demotion} rungs a day.",
        ),
        Sentence(
            "defense_grace",
            "A player need not defend until they have also been that high at the {defense_grace} checks before.",
            _with("defenses"),
        ),
        Sentence(
            "defense_nearest",
            "A defense is a counted game against a player {defense_nearest} to "
            "{defense_farthest} rungs lower at its start.",
            _with("defenses"),
        ),
        Sentence(
            "defense_counts",
            {
                "opponents": "Each opponent counts once.",
                "games": "Each game counts, even against the same opponent.",
            },
            _with("defenses"),
        ),
        Sentence(
            "opponents_per_game",
            {
                None: "The quota is multiplied by the opponents in a game, as the ladder's smallest games show.",
                ...: "The quota is multiplied by {opponents_per_game}, the opponents in a game.",
            },
            _with("defenses"),
        ),
    ],
    "Vacations and clocks": [
        Sentence("vacation_quota", "A player may take {vacation_quota} of vacation in any {vacation_window}."),
        Sentence(
            "over_quota",
            {
                "returned": "Nobody is removed for passing the vacation quota.",
                "removed": "A player who passes the vacation quota is removed from the ladder.",
            },
            _with("vacation_quota"),
        ),
        Sentence("vacation_minimum", "A vacation lasts at least {vacation_minimum}, unless the quota runs out."),
        Sentence("vacation_blocks_challenges", "No game may start against a player on vacation."),
        Sentence("vacation_blocks_moves", "A player on vacation may not move in ladder games."),
        Sentence("move_clock", "Each move has a clock, which starts at the opponent's move."),
        Sentence("move_hours", "A move is due in {move_hours} hours."),
        Sentence("turbo", "This is a Turbo ladder: for members, and its clock runs on weekends."),
        Sentence(
            "weekend",
            {
                "roll": "A deadline on a weekend moves to Monday 00:00.",
                "pause": "The clock stops for the weekend.",
                "runs": "The clock runs on weekends.",
            },
            lambda settings: _clocked(settings) and not settings.turbo,
        ),
        Sentence(
            "return_grace", "Nobody times out on vacation. On return, every move is due in {return_grace}.", _clocked
        ),
        Sentence("results_final", "A timed-out game is never restored, and a started one never cancelled."),
        Sentence(
            "site_lag",
            "An automatic action that is at most {site_lag} late is only a notice.",
            _with("vacation_quota", "move_clock", "move_hours", "membership_grace"),
        ),
    ],
    "Membership": [
        Sentence("members_only", "This ladder is for members only."),
        Sentence("elite_wins", "This is an Elite ladder: for members with {elite_wins} ladder wins."),
        Sentence("membership_grace", "A lapsed member has {membership_grace} to renew or leave members' ladders."),
        Sentence(
            "free_ladders",
            "A non-member may be on {free_ladders} of the site's ladders. For a member, each takes "
            "{games_per_ladder} games from an allowance, which is {allowance} unless the log gives it.",
        ),
        Sentence(
            "waiting_lists",
            "A player may be on {waiting_lists} waiting lists, for {signup_lasts} each. A new "
            "ladder opens in sign-up order.",
        ),
    ],
    "Challenges and reporting": [
        Sentence(
            "compulsory_challenges",
            "A challenge must be accepted from the player immediately below, or when "
            "the defender has no game open. Absent players are excused and skipped.",
        ),
        Sentence(
            "decline_forfeits",
            {
                True: "Declining a compulsory challenge is a loss, at the time of the answer.",
                False: "Declining a compulsory challenge moves nobody unless the log has a forfeit.",
            },
            _with("compulsory_challenges"),
        ),
        Sentence(
            "answer_within",
            "A compulsory challenge is unanswered after {answer_within}.",
            _with("compulsory_challenges"),
        ),
        Sentence("absence_protects", "A player who gave notice of absence cannot be forfeited."),
        Sentence(
            "higher_chooses_color",
            "The higher player chooses color. After a drawn challenge from immediately "
            "below, the choice alternates for as long as such draws go on.",
        ),
        Sentence(
            "abandoned_after", "A started game must be finished. It is abandoned after {abandoned_after} of silence."
        ),
        Sentence("report_games", "Each game and its challenge must be reported."),
        Sentence("prior_agreement", "The players must agree before a game starts that it will count."),
        Sentence(
            "dice_server_games",
            "A dice server is required if either player has more than {dice_server_games} "
            "games, and wins plus draws of at least {dice_server_ratio} times their losses.",
        ),
        Sentence("competitive_training", "A training match counts only if played competitively."),
        Sentence("stalled_after", "A game with no communication for more than {stalled_after} may be adjudicated."),
    ],
    "Club nights": [
        Sentence(
            "pair_by_standing",
            "The highest player present is paired with the next highest available. Rating "
            "breaks ties, and a newcomer may be paired higher.",
        ),
        Sentence("recent_opponents", "Nobody meets an opponent from either player's last {recent_opponents} games."),
        Sentence("alternate_colors", "A pair's first colors are by lot, and then alternate."),
        Sentence("sign_in_by", "Players sign in by {sign_in_by}."),
        Sentence("start_by", "Games start by {start_by}."),
        Sentence(
            "game_minutes",
            "Each side has {game_minutes} minutes, or on a digital clock {delay_costs_minutes} "
            "fewer with a delay of {delay_seconds} seconds.",
        ),
        Sentence(
            "junior_minutes",
            "If a player is under {junior_age}, {junior_minutes} minutes may be used likewise.",
            _with("game_minutes"),
        ),
        Sentence("season_months", "A season lasts at most {season_months} months."),
        Sentence("nights_per_month", "A month has at most {nights_per_month} nights."),
        Sentence(
            "cups",
            "After the season, each {cup_size} players in turn play a round robin for a cup ({cups}). The "
            "last cup is a Swiss of {swiss_rounds} rounds for all the rest. Cups never change the ladder.",
        ),
    ],
    "Second accounts": [
        Sentence(name, str(field.description)) for name, field in SuspicionSettings.model_fields.items()
    ],
}


def show(value: object) -> str:
    """A setting's value as a user would write it."""
    match value:
        case None:
            return "off"
        case bool():
            return str(value).lower()
        case timedelta():
            return text.duration(value) if value else "0 minutes"
        case time():
            return value.isoformat("seconds" if value.second else "minutes")
        case float() if value.is_integer():
            return str(int(value))
        case tuple():
            return ", ".join(f"{item[0]}: {item[1]}" if isinstance(item, tuple) else item for item in value)
    return str(value)


class Statement(NamedTuple):
    section: str
    setting: str
    text: str
    settings: list[str]  # all that the text speaks of


def statements(settings: Settings) -> Iterator[Statement]:
    """What is in force, in reading order."""
    declared = settings.declared
    shown = {name: show(getattr(settings, name)) for name in (*Settings.model_fields, *declared)}
    own = [Sentence(name, one.sentence) for name, one in declared.items() if name in settings.model_fields_set]
    for section, sentences in (SECTIONS | {"Your own settings": own}).items():
        for sentence in sentences:
            template = sentence.template(getattr(settings, sentence.setting))
            if template and sentence.applies(settings):
                named = [sentence.setting, *(name for _, name, _, _ in Formatter().parse(template) if name)]
                yield Statement(section, sentence.setting, template.format_map(shown), list(dict.fromkeys(named)))
