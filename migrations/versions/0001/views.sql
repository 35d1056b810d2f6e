-- The public views. They run with their owner's rights, so readers need none on the tables.

-- No title mention raises a score this high, so it stands for the cosine. A view calls a function
-- with its reader's rights, hence the grant.
CREATE FUNCTION indexer_private.near_duplicate_score()
RETURNS float8 LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT 0.9::float8 $$;
GRANT EXECUTE ON FUNCTION indexer_private.near_duplicate_score TO PUBLIC;

CREATE VIEW indexer.format AS
SELECT version_num::text AS version FROM indexer_private.alembic_version;
COMMENT ON VIEW indexer.format IS 'The storage format of this index.';

CREATE VIEW indexer.collections AS
SELECT c.name, c.sources, c.language, c.main_language, c.append, c.options,
       (SELECT count(*) FROM indexer_private.documents d WHERE d.collection_id = c.id) AS documents
FROM indexer_private.collections c;
COMMENT ON VIEW indexer.collections IS 'The collections, with the sources and options they remember.';
COMMENT ON COLUMN indexer.collections.language IS 'For documents that name none; null to detect it.';
COMMENT ON COLUMN indexer.collections.main_language IS 'What a doubtful text is taken for.';
COMMENT ON COLUMN indexer.collections.append IS 'Whether documents stay when they leave the source.';

CREATE VIEW indexer.documents AS
SELECT d.id, c.name AS collection, d.key, d.title, d.body, d.language, d.url, d.published,
       d.metadata, copy.leader_id AS duplicate_of, d.aliases
FROM indexer_private.documents d
LEFT JOIN indexer_private.copies copy ON copy.document_id = d.id
JOIN indexer_private.collections c ON c.id = d.collection_id;
COMMENT ON VIEW indexer.documents IS 'The documents of all collections.';
COMMENT ON COLUMN indexer.documents.id IS 'Never changes and is never given to another document.';
COMMENT ON COLUMN indexer.documents.key IS
    'The record''s own id, or the path below the source folder. Unique within the collection.';
COMMENT ON COLUMN indexer.documents.metadata IS 'The record''s other fields.';
COMMENT ON COLUMN indexer.documents.duplicate_of IS
    'Of the documents with the same text, the one with the smallest key. Null for that one.';

CREATE VIEW indexer.problems AS
SELECT c.name AS collection, p.key, p.message, p.since
FROM indexer_private.problems p
JOIN indexer_private.collections c ON c.id = p.collection_id;
COMMENT ON VIEW indexer.problems IS
    'What could not be read or analysed. The last good version of an unreadable file stays.';

CREATE VIEW indexer.boilerplate AS
SELECT passage, documents FROM indexer_private.boilerplate;
COMMENT ON VIEW indexer.boilerplate IS 'The repeated sentences and lines that the analysis ignores.';
COMMENT ON COLUMN indexer.boilerplate.passage IS 'Its words, with # for each number.';

CREATE VIEW indexer.stop_terms AS
SELECT jsonb_array_elements_text(value #> '{settings,stop_terms}') AS word FROM indexer_private.state;
COMMENT ON VIEW indexer.stop_terms IS 'The words that the analysis was told to ignore, in any form.';

CREATE VIEW indexer.lexicons AS
SELECT language, imported, version, length(form_terms) / 4 AS forms, length(term_ids) / 8 AS terms
FROM indexer_private.lexicons;
COMMENT ON VIEW indexer.lexicons IS 'The lexicons that are loaded.';

CREATE VIEW indexer.lexicon AS
SELECT language, form, term, frequency FROM indexer_private.forms;
COMMENT ON VIEW indexer.lexicon IS
    'The word forms of each loaded language. The built-in ones are from wordfreq (CC BY-SA).';
COMMENT ON COLUMN indexer.lexicon.form IS 'Case-folded: Größe is listed as grösse.';
COMMENT ON COLUMN indexer.lexicon.term IS 'The base form: a Snowball stem.';
COMMENT ON COLUMN indexer.lexicon.frequency IS 'The form''s share of all words in text at large.';

CREATE VIEW indexer_private.commonest_spellings AS
SELECT DISTINCT ON (term_id) term_id, spelling
FROM indexer_private.spellings
ORDER BY term_id, occurrences DESC, spelling;

-- Every posting has its term. An outer join lets a query that needs no `term` leave the table out.
CREATE VIEW indexer.postings AS
SELECT p.document_id, t.term, p.relevance_class::integer, u.term_id IS NULL AS productive,
       (SELECT s.spelling FROM indexer_private.commonest_spellings s WHERE s.term_id = p.term_id),
       p.term_id
FROM indexer_private.postings p
LEFT JOIN indexer_private.terms t ON t.id = p.term_id
LEFT JOIN indexer_private.unproductive_terms u ON u.term_id = p.term_id;
COMMENT ON VIEW indexer.postings IS 'The descriptors of each document.';
COMMENT ON COLUMN indexer.postings.term IS 'A base form, as in lexicon.term.';
COMMENT ON COLUMN indexer.postings.relevance_class IS
    'floor(log2(occurrences / the occurrences that the lexicon expects)).';
COMMENT ON COLUMN indexer.postings.productive IS
    'False if the term describes too many documents to propose candidate pairs.';
COMMENT ON COLUMN indexer.postings.spelling IS 'The term as the archive most often writes it.';
COMMENT ON COLUMN indexer.postings.term_id IS 'A 64-bit hash of the term, which is quicker to count by.';

CREATE VIEW indexer.edges AS
SELECT source_id, target_id, sim1, sim2, sim2_weighted FROM indexer_private.edges;
COMMENT ON VIEW indexer.edges IS 'Surely related pairs, once each, with source_id < target_id.';
COMMENT ON COLUMN indexer.edges.sim1 IS 'Over shared descriptors, the sum of the classes'' products.';
COMMENT ON COLUMN indexer.edges.sim2 IS 'The number of shared descriptors.';
COMMENT ON COLUMN indexer.edges.sim2_weighted IS 'Over shared descriptors, the sum of the lower class.';

-- A verdict holds for both documents' groups of copies, so here leaders stand for them.
-- PostgreSQL orders the joins of only eight relations at a time, so views count as few as they can.
CREATE VIEW indexer_private.rejected_pairs AS
SELECT document_id, coalesce((SELECT leader_id FROM indexer_private.copies WHERE document_id = other_id),
                             other_id) AS other_id
FROM (SELECT document_id, other_id FROM indexer_private.pair_feedback WHERE NOT accepted
      UNION ALL
      SELECT copy.leader_id, other_id
      FROM indexer_private.pair_feedback JOIN indexer_private.copies copy USING (document_id)
      WHERE NOT accepted) f;

CREATE VIEW indexer.neighbours AS
SELECT l.document_id, n.id AS neighbour_id,
       n.place - CASE WHEN n.hidden = '{}' THEN 0 ELSE (
           SELECT count(*)::integer FROM unnest(l.neighbour_ids[:n.place]) id WHERE id = ANY (n.hidden)) END AS rank,
       n.score
FROM (SELECT document_id, document_id AS leader_id, neighbour_ids, scores FROM indexer_private.neighbours
      UNION ALL
      -- With a join here, a query that joins the view to one document would read all copies.
      SELECT document_id, leader_id,
             (SELECT neighbour_ids FROM indexer_private.neighbours WHERE document_id = leader_id),
             (SELECT scores FROM indexer_private.neighbours WHERE document_id = leader_id)
      FROM indexer_private.copies) l,
     LATERAL (SELECT unnest(l.neighbour_ids) AS id, unnest(l.scores) AS score,
                     generate_series(1, cardinality(l.scores)) AS place, hidden
              FROM (SELECT ARRAY(SELECT r.other_id FROM indexer_private.rejected_pairs r
                                 WHERE r.document_id = l.leader_id) AS hidden OFFSET 0) _) n
WHERE n.id <> ALL (n.hidden);
COMMENT ON VIEW indexer.neighbours IS
    'The best matches of each document, however weak, less rejected pairs. A copy has those of its group.';
COMMENT ON COLUMN indexer.neighbours.rank IS 'From 1, best first; ties go by key.';
COMMENT ON COLUMN indexer.neighbours.score IS
    'From 0 to 1: the cosine of the two term vectors, raised where one mentions the other''s title.';

-- The views on feedback and filters join the documents, so that a removed one shows in none.
CREATE VIEW indexer.pair_feedback AS
SELECT f.document_id, d.key, f.other_id, other.key AS other_key, f.accepted, f.given
FROM indexer_private.pair_feedback f
JOIN indexer_private.documents d ON d.id = f.document_id
JOIN indexer_private.documents other ON other.id = f.other_id;
COMMENT ON VIEW indexer.pair_feedback IS 'The verdicts of users on pairs, once in each direction.';

CREATE VIEW indexer.filter_examples AS
SELECT f.name AS filter, e.role, e.document_id, c.name AS collection, d.key, d.title, NULL AS text
FROM indexer_private.filters f
JOIN indexer_private.filter_documents e ON e.filter_id = f.id
JOIN indexer_private.documents d ON d.id = e.document_id
JOIN indexer_private.collections c ON c.id = d.collection_id
UNION ALL
SELECT f.name, 'example', NULL, NULL, NULL, NULL, t.text
FROM indexer_private.filters f JOIN indexer_private.filter_texts t ON t.filter_id = f.id;
COMMENT ON VIEW indexer.filter_examples IS 'The documents and texts that each filter is made of.';
COMMENT ON COLUMN indexer.filter_examples.role IS 'example, accepted or rejected.';

CREATE VIEW indexer.filters AS
SELECT f.name, f.min_score, f.language, e.*, f.created
FROM indexer_private.filters f,
     LATERAL (SELECT count(*) FILTER (WHERE role = 'example') AS examples,
                     count(*) FILTER (WHERE role = 'accepted') AS accepted,
                     count(*) FILTER (WHERE role = 'rejected') AS rejected
              FROM indexer.filter_examples WHERE filter = f.name) e;
COMMENT ON VIEW indexer.filters IS 'The standing interests that each run looks for.';
COMMENT ON COLUMN indexer.filters.language IS 'Of the example texts; null to detect it.';

CREATE VIEW indexer.filter_matches AS
SELECT f.name AS filter, m.run_id, m.document_id, c.name AS collection, d.key, d.title, d.url, m.score,
       e.role <> 'rejected' AS accepted
FROM indexer_private.filter_matches m
JOIN indexer_private.filters f ON f.id = m.filter_id
JOIN indexer_private.documents d ON d.id = m.document_id
JOIN indexer_private.collections c ON c.id = d.collection_id
LEFT JOIN indexer_private.filter_documents e USING (filter_id, document_id);
COMMENT ON VIEW indexer.filter_matches IS 'The new or changed documents that matched a filter, by run.';
COMMENT ON COLUMN indexer.filter_matches.accepted IS 'The user''s verdict, or null.';

CREATE VIEW indexer.runs AS
SELECT r.id, r.started, r.finished, r.status, c.*, r.settings, r.seconds, r.error
FROM indexer_private.runs r,
     jsonb_to_record(coalesce(r.counts, '{}')) AS c (
         added integer, changed integer, removed integer, documents integer,
         postings bigint, edges bigint, clusters integer, links bigint, problems integer);
COMMENT ON VIEW indexer.runs IS 'Every run, also those that failed and so changed nothing.';
COMMENT ON COLUMN indexer.runs.status IS 'running, finished or failed.';
COMMENT ON COLUMN indexer.runs.documents IS 'The total after the run, like the counts that follow.';
COMMENT ON COLUMN indexer.runs.seconds IS 'Seconds per stage.';
