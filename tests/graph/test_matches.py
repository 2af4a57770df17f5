import io

import numpy as np
import pandas as pd
import pytest

from thesislib import read_matches
from thesislib.datasets import fetch, load_ranking
from thesislib.ranking import SpringRank, rank_intervals

BODY = "NA,Curaçao,3,1\nCuraçao,NA,2,2\nCuraçao,007,0,1\nNA,Curaçao,0,1\n"
CLEAN = "home,away,home_score,away_score\n" + BODY
WINS = [[0, 1.5, 0], [1.5, 0, 0], [0, 1, 0]]
ROWS = [line.split(",") for line in BODY.splitlines()]


def laid_out(header, form):
    return header + "".join(form.format(*row) + "\n" for row in ROWS)


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        path = tmp_path / "matches.csv"
        path.write_text(text, encoding="utf-8", newline="")
        return read_matches(path, **options)

    return read


@pytest.mark.parametrize(
    ("weights", "expected"),
    [
        ("wins", WINS),
        ("margins", [[0, 2, 0], [1, 0, 0], [0, 1, 0]]),
        ("scores", [[0, 5.3, 0], [4.3, 0, 0.1], [0, 1.1, 0]]),
    ],
)
def test_draws_and_repeated_meetings_by_hand(read, weights, expected):
    graph = read(CLEAN, weights=weights)
    assert graph.nodes.tolist() == ["NA", "Curaçao", "007"] and graph.directed
    np.testing.assert_allclose(graph.adjacency.toarray(), expected)


@pytest.mark.parametrize(
    "text",
    [
        BODY,
        BODY.replace("\n", "\r"),
        "\ufeff" + CLEAN.replace(",", ";").replace("\n", "\r\n") + ";;;\r\n",
        laid_out("", "{0}\t{2}\t{3}\t{1}"),
        laid_out("", "{0},{2},{1},{3}"),
        laid_out("", "{0},{1},{2}.0,{3}.0"),
        laid_out("Team,Score,Team,Score\n", "{0},{2},{1},{3}"),
        laid_out("Away Score,Home Score,Away Team,Home Team\n", "{3},{2},{1},{0}"),
        laid_out(
            "Date,HomeTeam,AwayTeam,FTHG,FTAG,HTHG,HTAG\n", "1/2/24,{},{},{},{},0,9"
        ),
        laid_out("round,player_1,player_2,score_1,score_2\n", "1,{},{},{},{}"),
        "loser,winner,draw\nCuraçao,NA,no\nNA,Curaçao,yes\nCuraçao,007,\nNA,Curaçao,0\n",
        "winner,loser,count\nNA,Curaçao,1.5\nCuraçao,NA,1.5\n007,Curaçao,1\n",
    ],
)
def test_other_layouts_give_the_clean_result(read, text):
    graph = read(text)
    assert graph.nodes.tolist() == ["NA", "Curaçao", "007"]
    assert graph.adjacency.toarray().tolist() == WINS


def test_a_dataframe_gives_the_same():
    table = pd.read_csv(io.StringIO(CLEAN), keep_default_na=False)
    assert read_matches(table).adjacency.toarray().tolist() == WINS


def test_winners_and_losers_need_no_header(read):
    assert read("a,b\na,b\nb,c\n").adjacency.toarray().tolist()[0] == [0, 2, 0]
    assert read("7,3\n3,9\n").nodes.tolist() == [7, 3, 9]


def test_columns_settle_ambiguous_files(read):
    graph = read("10,5,20,6\n", columns=(0, 2, 1, 3))
    assert graph.nodes.tolist() == [10, 20] and graph.adjacency[1, 0] == 1
    assert read("x,y,z\na,b,4\n", columns=("y", "x", "z")).adjacency[0, 1] == 4


def test_given_columns_keep_draws_and_refuse_sides_without_scores(read):
    graph = read("winner,loser,draw\na,b,1\n", columns=("winner", "loser"))
    assert graph.adjacency.toarray().tolist() == [[0, 0.5], [0.5, 0]]
    with pytest.raises(ValueError, match="'white' is a side"):
        read("white,black,result\na,b,0\n", columns=("white", "black", "result"))


def test_ids_that_became_floats_are_the_same_sides():
    graph = read_matches(pd.DataFrame({"winner": [1, 2, 3], "loser": [2.0, 3.0, 1.0]}))
    assert graph.nodes.tolist() == [1, 2, 3]


def test_unplayed_matches_are_left_out_with_a_warning(read):
    with pytest.warns(UserWarning, match="2 matches without scores.*line 6"):
        graph = read(CLEAN + "NA,Peru,NA,NA\n007,NA,,\n")
    assert graph.adjacency.toarray().tolist() == WINS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("winner,loser\n", "no matches"),
        ("10,5,20,6\n", "columns="),
        ("home,away\na,b\n", "header=True"),
        ("home,away,result\na,b,1\n", "columns="),
        ("home,away,away_score,points\na,b,1,2\n", "columns="),
        ("2024-01-01,a,1,2\n2024-01-02,b,1,2\n" * 10, "columns="),
        ("White,Black,WhiteElo,BlackElo\na,b,2700,2650\n", "columns="),
        ("season,week,home,away\n2020,1,a,b\n", "columns="),
        ("team,opponent,goals_against,goals_for\na,b,1,2\n", "columns="),
        ("winner,loser,wins,losses\na,b,3,2\n", "columns="),
        ("winner,loser,score1,score2\na,b,1,1\n", "columns="),
        ("winner,loser,result\na,b,draw\n", "columns="),
        ("Winner,Loser,WRank,LRank,WPts,LPts\na,b,1,2,900,800\n", "columns="),
        ("winner,loser\na,b\nDraw,b\n", "line 3 names a draw"),
        ("Season 1,,,\n" + CLEAN, "line 1 looks like a title"),
        ("0,1\na,b\n", "header=True"),
        (CLEAN + "a,b,1,\n", "line 6 has the score ''"),
        (CLEAN + "a,b,one,2\n", "line 6 has the score 'one'"),
        (CLEAN + "Total,,5,5\n", "line 6 lacks one of its two sides"),
        (CLEAN + "a,a,1,2\n", "line 6 has the same name"),
        ("winner,loser,count\na,b,-1\n", "line 2 has a negative count"),
        ("winner,loser,draw\na,b,perhaps\n", "line 2 must mark a draw"),
        ("winner,loser,winner_score,loser_score\na,b,1,2\n", "line 2 gives the loser"),
    ],
)
def test_bad_files_name_their_cause(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


@pytest.mark.parametrize("year", [2009, 2013, 2014])
@pytest.mark.parametrize(
    ("weights", "version"), [("margins", ""), ("scores", "finer_")]
)
def test_the_match_lists_rebuild_the_networks_of_the_thesis(year, weights, version):
    ours = read_matches(
        fetch(f"football/England_{year}_{year + 1}.csv"), weights=weights
    )
    theirs = load_ranking(f"football_{version}{year}")
    order = ours.nodes.get_indexer(theirs.nodes)
    matrix = ours.adjacency[order][:, order]
    np.testing.assert_allclose(matrix.toarray(), theirs.adjacency.toarray())


def test_intervals_part_what_is_clear_and_join_what_is_close():
    rows = [("a", "b", 21), ("b", "a", 19), ("a", "c", 40), ("b", "c", 40)]
    games = pd.DataFrame(rows, columns=["winner", "loser", "count"])
    table = rank_intervals(SpringRank(), games, random_state=0)
    assert table.index.tolist() == ["a", "b", "c"]
    found = table[["rank", "best", "worst", "matches"]].to_numpy().tolist()
    assert found == [[1, 1, 2, 80], [2, 1, 2, 80], [3, 3, 3, 80]]


def test_a_side_about_which_nothing_is_known_could_be_anywhere():
    rows = [("a", "b", 2, 0), ("b", "c", 1, 0), ("d", "a", 1, 1)]
    games = pd.DataFrame(rows, columns=["home", "away", "home_score", "away_score"])
    table = rank_intervals(SpringRank(), games, weights="margins", n_resamples=20)
    assert table.loc["d", ["best", "worst"]].tolist() == [1, 4]
