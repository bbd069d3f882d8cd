"""Replay, audit and chart game-ladder histories.

    import ladder_audit as la

    log = la.load("export/")
    history = la.replay(log, "itsyourturn")
    audit = la.audit(log, "itsyourturn")

The public names are listed in `__init__.pyi`. Each is imported on first use, so that `ladder-audit --help` is instant.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
