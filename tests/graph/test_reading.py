import gzip

import pytest

from thesislib import read_edges

CLEAN = "source,target,weight\nNA,007,1.5\n007,Curaçao,-2\nCuraçao,NA,1\n"
BODY = CLEAN.partition("\n")[2]
EXPECTED = [[0, 1.5, 0], [0, 0, -2], [1, 0, 0]]


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        path = tmp_path / "edges.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_edges(path, **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        BODY,
        CLEAN.rstrip(),
        "\ufeff" + CLEAN,
        "\ufeff" + BODY,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", "   "),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", ";").replace(".", ","),
        BODY.replace(",", ";").replace(".", ","),
        CLEAN.replace("1.5", '"1,5"'),
        CLEAN.replace("-2", "−2"),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("\n", ",,\n"),
        "\n\n" + CLEAN,
        "# Directed graph\n# FromNodeId\tToNodeId\tSign\n" + BODY.replace(",", "\t"),
        "#source,target,weight\n" + BODY,
        " Source ID , TARGET,Weight\n" + BODY,
        "truster,trustee,trust\n" + BODY,
        BODY.replace("\n", ",1407470400\n"),
        BODY.replace(",", " ").replace(".", ","),
        "NA 007 1,5\n007 Curaçao -2,0\nCuraçao NA 1,0\n",
        "source,target,affection\n" + BODY,
        "sign,a,b\n1.5,NA,007\n-2,007,Curaçao\n1,Curaçao,NA\n",
        "sign,year,to,from\n1.5,1,007,NA\n-2,1,Curaçao,007\n1,1,NA,Curaçao\n",
        ",source,target,weight\n0,NA,007,1.5\n1,007,Curaçao,-2\n2,Curaçao,NA,1\n",
    ],
)
def test_files_as_people_save_them(read, text):
    graph = read(text, directed=True)
    assert graph.nodes.tolist() == ["NA", "007", "Curaçao"]
    assert graph.adjacency.toarray().tolist() == EXPECTED


def test_gzip(tmp_path):
    path = tmp_path / "edges.csv.gz"
    path.write_bytes(gzip.compress(CLEAN.encode()))
    assert read_edges(path, directed=True).adjacency.toarray().tolist() == EXPECTED


def test_undirected_edges_add_up_and_a_loop_counts_once(read):
    graph = read("a,b,1\nb,a,2\na,b,4\na,a,3\n")
    assert graph.adjacency.toarray().tolist() == [[3, 7], [7, 0]]


def test_a_graph_knows_whether_edges_were_added_up(read):
    assert read("a,b,1\na,b,2\n", directed=True).repeats
    assert not read("a,b,0\nb,a,2\n", directed=True).repeats


def test_plain_integers_become_integers(read):
    assert read("10 2\n2 0\n").nodes.tolist() == [10, 2, 0]
    assert read("10 2\n2 02\n").nodes.tolist() == ["10", "2", "02"]


def test_names_keep_their_spaces_commas_and_hashes(read):
    graph = read('from,to\n"Lee, Ann",New York\nNew York,#tag\n#tag,"Lee, Ann"\n')
    assert graph.nodes.tolist() == ["Lee, Ann", "New York", "#tag"]
    assert graph.n_edges == 3


@pytest.mark.parametrize(
    ("text", "n_edges"),
    [("ann,bob\nbob,cy\n", 2), ("left,right\n1,2\n", 1), ("From,To\nann,bob\n", 1)],
)
def test_a_first_row_without_weights(read, text, n_edges):
    assert read(text).n_edges == n_edges


def test_a_header_word_may_also_be_a_name(read):
    assert read("from,to,weight\nto,be,1\n").nodes.tolist() == ["to", "be"]


def test_options_settle_ambiguous_files(read):
    assert read("ann,bob\ncy,di\n", header=False).n_edges == 2
    assert read("ann,bob\ncy,di\n", header=True).n_edges == 1
    assert read("a;b;1,234\n", decimal=",").adjacency[0, 1] == 1.234
    assert read("a;b;1,234\n", decimal=".").adjacency[0, 1] == 1234
    assert read("x,a,b,y\n5,p,q,7\n", columns=("a", "b", "y")).adjacency[0, 1] == 7
    assert read("1,,2,-1,77\n", columns=(0, 2, 3)).adjacency[0, 1] == -1
    assert read("5,p,q,7\n", columns=(1, 2)).adjacency[0, 1] == 1
    assert read(CLEAN.encode("cp1252"), encoding="cp1252").nodes[2] == "Curaçao"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("# nothing\n", "empty"),
        ("source,target\n", "empty"),
        (CLEAN.replace("-2", "NaN"), "line 3 has the weight 'NaN'"),
        ("# note\n\n" + BODY.replace("-2", ""), "line 4 has the weight ''"),
        (BODY.replace("1.5", "high"), "line 1 has the weight 'high'"),
        ("a,b,\nc,d,1\n", "line 1 has the weight ''"),
        (CLEAN.replace("007,Cura", ",Cura"), "line 3 lacks a source"),
        (CLEAN + "a,b,1,2\n", "line 5"),
        ("My network\n" + CLEAN, "line 1 does not have a source and a target"),
        ("ann,bob\ncy,di\n", "header=True"),
        ("#tag,b,1\nb,c,1\n", "comment or an edge"),
        ("a;b;1,234\n", "decimals or thousands"),
        ("a;b;1,5\nb;c;2.5\n", "line 2"),
        ("id,source,target\n1,a,b\n", "columns="),
        ("source,target,time\na,b,1407470400\n", "columns="),
        ("x,y,NA\nb,c,1\n", "line 1 has the weight 'NA'"),
        ("%%MatrixMarket matrix\n3 3 1\n1 2 1\n", "mmread"),
        ("source,target,year,month\na,b,1,2\n", "columns="),
        (CLEAN.encode("cp1252"), "encoding="),
    ],
)
def test_bad_files_name_their_cause(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)
