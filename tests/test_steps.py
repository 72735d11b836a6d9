from importlib import resources

from duckhui.plan import steps
from duckhui.plan.steps import Step, render, sql


def test_every_section_has_a_comment_and_a_name_of_its_own():
    files = [each for each in resources.files("duckhui.sql").iterdir() if each.suffix == ".sql"]
    assert files
    for file in files:
        assert len(steps._sections(file.stem)) == file.read_text().count("-- name:"), file


def test_steps_of_one_name_stay_apart_and_text_is_left_alone(con):
    first = Step("rows", sql("SELECT '_hui_rows $rows' AS text, unnest([1, 2]) AS n"))
    query = render(sql("FROM ", first.where("n = 2"), " UNION ALL FROM ", first.where("n = 1")))
    assert query.count("unnest") == 1
    assert sorted(con.execute(query).fetchall()) == [("_hui_rows $rows", 1), ("_hui_rows $rows", 2)]
