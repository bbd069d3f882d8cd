from tests.auditing.exports import audit, export

__all__ = ["audit", "export"]
