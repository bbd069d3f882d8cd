"""Club nights for tests: two a month, on Wednesdays, with games at 19:25."""

from tests.builders import HOUR, MINUTE, game

NIGHTS = [9, 23, 44, 58, 72, 86, 100, 114, 128, 142, 163]


def evening(night, minutes=25):
    return NIGHTS[night] + 7 * HOUR + minutes * MINUTE


def nights(*boards, **more):
    """Each night as its boards, such as `"ab c=d"`: a beats b, and c draws with d. The first has White."""
    return [
        game(
            board[0],
            board[-1],
            evening(n),
            evening(n, 150),
            "1/2-1/2" if "=" in board else "1-0",
            white=board[0],
            **more,
        )
        for n, night in enumerate(boards)
        for board in night.split()
    ]
