"""The private tables. The public views and functions over them are in `sql/`.

The large tables have no foreign keys, which would cost five times the load, and the migrations
create them without indexes: see `AFTER_LOAD`.
"""

from typing import Any

from sqlalchemy import (
    REAL,
    BigInteger,
    Boolean,
    Column,
    Date,
    DateTime,
    Double,
    Identity,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    SmallInteger,
    Table,
    Text,
    func,
)
from sqlalchemy.dialects import postgresql
from sqlalchemy.dialects.postgresql import ARRAY, INT4MULTIRANGE, JSONB, ExcludeConstraint
from sqlalchemy.schema import CreateIndex

from indexer.store.versions import PRIVATE_SCHEMA

metadata = MetaData(schema=PRIVATE_SCHEMA)

# Compared and sorted by code point, whatever the database's locale.
Name = Text(collation="C")
Time = DateTime(timezone=True)


def _table(table: str, /, *, primary: str = "", optional: str = "", **types: Any) -> Table:
    keys, nullable = primary.split(), optional.split()
    columns = (
        Column(name, kind, primary_key=name in keys, nullable=name in nullable, autoincrement=False)
        for name, kind in types.items()
    )
    return Table(table, metadata, *columns)


# One row: see `indexer.store.state.State`.
state = _table("state", primary="id", id=Integer, value=JSONB)

runs = Table(
    "runs",
    metadata,
    Column("id", Integer, Identity(), primary_key=True),
    Column("started", Time, nullable=False),
    Column("finished", Time),
    Column("status", Text, nullable=False),
    Column("counts", JSONB),
    Column("settings", JSONB),
    Column("seconds", JSONB),
    Column("error", Text),
)

# `digest` covers the sources' bytes and the options, where all sources are single files.
collections = _table(
    "collections",
    primary="id",
    optional="language main_language digest",
    id=Integer,
    name=Name,
    sources=ARRAY(Text),
    language=Text,
    main_language=Text,
    append=Boolean,
    digest=Text,
    options=JSONB,
    drafts=ARRAY(BigInteger),
)

problems = _table(
    "problems",
    primary="collection_id key",
    optional="fingerprint",
    collection_id=Integer,
    key=Name,
    message=Text,
    since=Time,
    fingerprint=BigInteger,
)

# The arrays of `indexer.text.lexicon.Lexicon`, little-endian, so that a run reads one row.
lexicons = _table(
    "lexicons",
    primary="language",
    language=Text,
    version=Text,
    imported=Boolean,
    scale=ARRAY(Double),
    form_hashes=LargeBinary,
    form_terms=LargeBinary,
    term_ids=LargeBinary,
    probabilities=LargeBinary,
)
forms = _table("forms", language=Text, form=Name, term=Name, frequency=Double)
# The base forms that can be descriptors, once each.
terms = _table("terms", id=BigInteger, term=Name)
# For analysing a text in SQL: see `indexer.text.alphabet`. `basis` is what the row was made with.
alphabets = _table(
    "alphabets",
    primary="language",
    language=Text,
    basis=Text,
    letters=INT4MULTIRANGE,
    digits=INT4MULTIRANGE,
    marks=INT4MULTIRANGE,
    stops=INT4MULTIRANGE,
    foldings=JSONB,
    stop_term_ids=ARRAY(BigInteger),
)

documents = _table(
    "documents",
    optional="url published",
    id=Integer,
    collection_id=Integer,
    digest=BigInteger,
    key=Name,
    title=Text,
    body=Text,
    language=Text,
    url=Text,
    published=Date,
    aliases=ARRAY(Text),
    metadata=JSONB,
)
# Apart from the documents, so that a file saved anew with the same content rewrites no text.
fingerprints = _table("fingerprints", document_id=Integer, fingerprint=BigInteger)

# How often the archive writes a term in each way. `form` is the folded spelling where the lexicon
# does not list that form, so that SQL can find its term without a stemmer, and otherwise empty.
spellings = _table(
    "spellings", term_id=BigInteger, occurrences=BigInteger, language=Text, spelling=Name, form=Name
)
copies = _table("copies", document_id=Integer, leader_id=Integer)
boilerplate = _table(
    "boilerplate", primary="hash", hash=BigInteger, documents=Integer, passage=Name
)
# An index for finding a passage by its words, which may be too long for a B-tree.
boilerplate.append_constraint(ExcludeConstraint(("passage", "="), using="hash"))
# A row of `indexer.similarity.vectors.Vectors`: per term eight bytes of `terms`, big-endian, and
# one each of `counts` and `marks`. `passages` has eight bytes for each passage of the body, and
# `family` is their sum over the ignored ones. Copies have no row here or in the tables below.
vectors = _table(
    "vectors",
    document_id=Integer,
    family=BigInteger,
    passages=LargeBinary,
    terms=LargeBinary,
    counts=LargeBinary,
    marks=LargeBinary,
)
postings = _table("postings", term_id=BigInteger, document_id=Integer, relevance_class=SmallInteger)
unproductive_terms = _table("unproductive_terms", primary="term_id", term_id=BigInteger)

edges = _table(
    "edges", source_id=Integer, target_id=Integer, sim1=Integer, sim2=Integer, sim2_weighted=Integer
)

# As of the last refresh, for the terms that two or more documents had then.
frequencies = _table("frequencies", term_id=BigInteger, documents=Integer)
# The length of a document's vector of weights, before it is scaled to 1.
norms = _table("norms", document_id=Integer, norm=REAL)
# For searching in SQL: a term's documents, heaviest first, as `weight << 32 | id` with the unit
# weight in 4095ths. A refresh writes one row a term, and each night adds rows for its documents.
# So an entry may be out of date, and serves only to propose a document.
term_lists = _table("term_lists", term_id=BigInteger, entries=ARRAY(BigInteger))
# A row of `indexer.similarity.mentions.Titles`.
titles = _table(
    "titles",
    **dict.fromkeys(["hash", "opening", "wording", "lettering", "rarest", "second"], BigInteger),  # type: ignore[arg-type]
    document_id=Integer,
    words=Integer,
    bits=REAL,
)
# The documents whose title or alias a document mentions, and by how much that raises the pair.
mentions = _table("mentions", document_id=Integer, target_ids=ARRAY(Integer), strengths=ARRAY(REAL))
# Best first. A document without neighbours has no row.
neighbours = _table(
    "neighbours", document_id=Integer, neighbour_ids=ARRAY(Integer), scores=ARRAY(REAL)
)

clusters = _table(
    "clusters",
    primary="id",
    optional="parent_id",
    id=Integer,
    method=Text,
    parent_id=Integer,
    label=Text,
)
cluster_members = _table("cluster_members", cluster_id=Integer, document_id=Integer)

links = _table(
    "links",
    optional="anchor start_offset end_offset",
    source_id=Integer,
    target_id=Integer,
    score=REAL,
    kind=Text,
    anchor=Text,
    start_offset=Integer,
    end_offset=Integer,
)

# What users have said. No run derives these rows, so none rewrites them.
# A verdict on a pair has a row for each direction.
pair_feedback = _table(
    "pair_feedback",
    primary="document_id other_id",
    document_id=Integer,
    other_id=Integer,
    accepted=Boolean,
    given=Time,
)
filters = Table(
    "filters",
    metadata,
    Column("id", Integer, Identity(), primary_key=True),
    Column("name", Name, nullable=False, unique=True),
    Column("min_score", REAL, nullable=False),
    Column("language", Text),
    Column("created", Time, nullable=False),
)
# Texts and not their vectors, which a new lexicon would outdate.
filter_texts = _table(
    "filter_texts", primary="filter_id digest", filter_id=Integer, digest=LargeBinary, text=Text
)
# `role` is example, accepted or rejected.
filter_documents = _table(
    "filter_documents",
    primary="filter_id document_id",
    filter_id=Integer,
    document_id=Integer,
    role=Text,
)

# Only runs write these two. With no foreign keys, a user who edits a filter waits for no run.
filter_matches = _table(
    "filter_matches",
    primary="run_id filter_id document_id",
    run_id=Integer,
    filter_id=Integer,
    document_id=Integer,
    score=REAL,
)
# New or changed documents that the filters have yet to see, because a run stopped early.
unfiltered = _table("unfiltered", primary="document_id", document_id=Integer)


def _index(table: Table, *columns: str, **options: Any) -> Index:
    return Index(f"{table.name}_by_{columns[0]}", *(table.c[name] for name in columns), **options)


# The first run that fills a table builds its indexes afterwards, which is three times as fast as
# loading into them. Unlike dropping an index or adding a primary key, that blocks no reader.
AFTER_LOAD = [
    _index(forms, "form"),
    _index(forms, "term"),
    _index(terms, "id", unique=True),
    _index(terms, "term"),
    _index(documents, "id", unique=True),
    _index(documents, "key", "collection_id", unique=True),
    # For finding a document by its text. Unlike a hash, a length needs no decompressing.
    Index("documents_by_length", func.octet_length(documents.c.body)),
    _index(fingerprints, "document_id", unique=True),
    _index(copies, "document_id", unique=True),
    _index(copies, "leader_id"),
    _index(documents, "published", postgresql_where=documents.c.published.is_not(None)),
    _index(documents, "collection_id", "language"),
    _index(
        documents, "metadata", postgresql_using="gin", postgresql_ops={"metadata": "jsonb_path_ops"}
    ),
    _index(spellings, "term_id"),
    _index(spellings, "form", postgresql_where=spellings.c.form != ""),
    _index(norms, "document_id", unique=True),
    _index(term_lists, "term_id"),
    _index(titles, "document_id"),
    _index(mentions, "document_id", unique=True),
    _index(vectors, "document_id", unique=True),
    _index(postings, "document_id"),
    _index(postings, "term_id"),
    _index(edges, "source_id"),
    _index(edges, "target_id"),
    _index(frequencies, "term_id", unique=True),
    _index(neighbours, "document_id", unique=True),
    _index(cluster_members, "cluster_id"),
    _index(cluster_members, "document_id"),
    _index(links, "source_id"),
    _index(links, "target_id"),
]


def index_statements(table: str) -> list[str]:
    return [
        str(CreateIndex(index).compile(dialect=postgresql.dialect()))
        for index in AFTER_LOAD
        if index.table is not None and index.table.name == table
    ]
