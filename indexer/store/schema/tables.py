"""The tables of documents, their analysis and ranking, and what users have said."""

from sqlalchemy import (
    REAL,
    BigInteger,
    Boolean,
    Column,
    Date,
    Double,
    Identity,
    Integer,
    LargeBinary,
    SmallInteger,
    Table,
    Text,
)
from sqlalchemy.dialects.postgresql import ARRAY, INT4MULTIRANGE, JSONB, ExcludeConstraint

from indexer.store.schema.columns import Name, Time, metadata, table

# One row: see `indexer.store.state.State`.
state = table("state", primary="id", id=Integer, value=JSONB)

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
collections = table(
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

problems = table(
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
lexicons = table(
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
forms = table("forms", language=Text, form=Name, term=Name, frequency=Double)
# The base forms that can be descriptors, once each.
terms = table("terms", id=BigInteger, term=Name)
# For analysing a text in SQL: see `indexer.text.alphabet`. `basis` is what the row was made with.
alphabets = table(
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

documents = table(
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
fingerprints = table("fingerprints", document_id=Integer, fingerprint=BigInteger)

# How often the archive writes a term in each way. `form` is the folded spelling where the lexicon
# does not list that form, so that SQL can find its term without a stemmer, and otherwise empty.
spellings = table(
    "spellings", term_id=BigInteger, occurrences=BigInteger, language=Text, spelling=Name, form=Name
)
copies = table("copies", document_id=Integer, leader_id=Integer)
boilerplate = table("boilerplate", primary="hash", hash=BigInteger, documents=Integer, passage=Name)
# An index for finding a passage by its words, which may be too long for a B-tree.
boilerplate.append_constraint(ExcludeConstraint(("passage", "="), using="hash"))
# A row of `indexer.similarity.vectors.Vectors`: per term eight bytes of `terms`, big-endian, and
# one each of `counts` and `marks`. `passages` has eight bytes for each passage of the body, and
# `family` is their sum over the ignored ones. Copies have no row here or in the tables below.
vectors = table(
    "vectors",
    document_id=Integer,
    family=BigInteger,
    passages=LargeBinary,
    terms=LargeBinary,
    counts=LargeBinary,
    marks=LargeBinary,
)
postings = table("postings", term_id=BigInteger, document_id=Integer, relevance_class=SmallInteger)
unproductive_terms = table("unproductive_terms", primary="term_id", term_id=BigInteger)

edges = table(
    "edges", source_id=Integer, target_id=Integer, sim1=Integer, sim2=Integer, sim2_weighted=Integer
)

# As of the last refresh, for the terms that two or more documents had then.
frequencies = table("frequencies", term_id=BigInteger, documents=Integer)
# The length of a document's vector of weights, before it is scaled to 1. `frequencies` spares a
# query its look-ups: three bytes for each term of the stored vector, big-endian, 1 if unlisted.
norms = table("norms", document_id=Integer, norm=REAL, frequencies=LargeBinary)
# For searching in SQL: a term's documents, heaviest first, each as four bytes of its id and two of
# its unit weight in 4095ths. A refresh writes one row a term, and each night adds rows for its
# documents. So an entry may be out of date, and serves only to propose a document.
term_lists = table("term_lists", term_id=BigInteger, entries=LargeBinary)
# Best first. A document without neighbours has no row.
neighbours = table(
    "neighbours", document_id=Integer, neighbour_ids=ARRAY(Integer), scores=ARRAY(REAL)
)

# What users have said. No run derives these rows, so none rewrites them.
# A verdict on a pair has a row for each direction.
pair_feedback = table(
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
filter_texts = table(
    "filter_texts", primary="filter_id digest", filter_id=Integer, digest=LargeBinary, text=Text
)
# `role` is example, accepted or rejected.
filter_documents = table(
    "filter_documents",
    primary="filter_id document_id",
    filter_id=Integer,
    document_id=Integer,
    role=Text,
)

# Only runs write these two. With no foreign keys, a user who edits a filter waits for no run.
filter_matches = table(
    "filter_matches",
    primary="run_id filter_id document_id",
    run_id=Integer,
    filter_id=Integer,
    document_id=Integer,
    score=REAL,
)
# New or changed documents that the filters have yet to see, because a run stopped early.
unfiltered = table("unfiltered", primary="document_id", document_id=Integer)
