from books import MON, TUE, Books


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
