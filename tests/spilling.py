"""Making small inputs spill."""

from duckhui.plan.binder import Settings
from duckhui.runtime import budget


def limit_lines(monkeypatch, con, lines):
    """Allow a search only this many lines, which a memory_limit that DuckDB can work in cannot."""
    memory = Settings(**con.execute(f"SELECT {Settings.sql()}").fetchall()[0][0]).memory_bytes
    monkeypatch.setattr(budget, "BYTES_PER_LINE", memory // lines)
