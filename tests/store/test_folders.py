from pathlib import Path

from books import MON, TUE, Books

from tieout.audit.trail import Question, source_rows
from tieout.database import connect


def test_a_folder_named_like_a_column_gives_the_views_no_values(tmp_path):
    books = Books(tmp_path / "date=x" / "reference=Z" / "env=prod")
    books.rules()
    for day in (MON, TUE):
        books.day(day, f"G1,{day},50", "")
        books.publish(day)
    assert books.sql(f"select recon, date, reference from lines where date = '{TUE}' order by line") == [
        ("r", TUE, MON),
        ("r", TUE, TUE),
    ]
    assert books.one("select count(*) from (describe lines) where column_name in ('env', '_place')") == "0"


def test_a_query_spills_where_no_other_login_can_read():
    [(folder,)] = connect().execute("select current_setting('temp_directory')").fetchall()
    assert Path(folder).parent.stat().st_mode & 0o077 == 0


def test_an_object_that_another_login_owns_can_be_stored_again(books, monkeypatch):
    def not_the_owner(path):
        raise PermissionError(path)

    books.rules()
    objects = books.project.store.objects
    name = objects.keep_bytes(b"rules")
    monkeypatch.setattr(Path, "touch", not_the_owner)
    assert objects.keep_bytes(b"rules") == name and objects.read(name) == b"rules"


def test_a_folder_named_like_a_column_does_not_show_in_a_breaks_trail(tmp_path):
    books = Books(tmp_path / "reference=Z")
    books.rules()
    books.day(MON, "G1,A,50", "")
    books.publish(MON)
    [line] = source_rows(books.project.store, Question(break_id=books.one("select break_id from breaks")))
    assert line["reference"] == "A"
