-- A frozen copy of indexer/store/sql/ as of format 0001.

-- The public views. They run with their owner's rights, so readers need none on the tables.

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

CREATE VIEW indexer.postings AS
SELECT p.document_id, t.term, p.relevance_class::integer, u.term_id IS NULL AS productive,
       (SELECT s.spelling FROM indexer_private.commonest_spellings s WHERE s.term_id = p.term_id)
FROM indexer_private.postings p
JOIN indexer_private.terms t ON t.id = p.term_id
LEFT JOIN indexer_private.unproductive_terms u ON u.term_id = p.term_id;
COMMENT ON VIEW indexer.postings IS 'The descriptors of each document.';
COMMENT ON COLUMN indexer.postings.term IS 'A base form, as in lexicon.term.';
COMMENT ON COLUMN indexer.postings.relevance_class IS
    'floor(log2(occurrences / the occurrences that the lexicon expects)).';
COMMENT ON COLUMN indexer.postings.productive IS
    'False if the term describes too many documents to propose candidate pairs.';
COMMENT ON COLUMN indexer.postings.spelling IS 'The term as the archive most often writes it.';

CREATE VIEW indexer.edges AS
SELECT source_id, target_id, sim1, sim2, sim2_weighted FROM indexer_private.edges;
COMMENT ON VIEW indexer.edges IS 'Surely related pairs, once each, with source_id < target_id.';
COMMENT ON COLUMN indexer.edges.sim1 IS 'Over shared descriptors, the sum of the classes'' products.';
COMMENT ON COLUMN indexer.edges.sim2 IS 'The number of shared descriptors.';
COMMENT ON COLUMN indexer.edges.sim2_weighted IS 'Over shared descriptors, the sum of the lower class.';

CREATE VIEW indexer.neighbours AS
SELECT l.document_id, n.id AS neighbour_id, n.rank::integer, n.score
FROM (SELECT document_id, neighbour_ids, scores FROM indexer_private.neighbours
      UNION ALL
      SELECT copy.document_id, neighbour_ids, scores
      FROM indexer_private.copies copy
      JOIN indexer_private.neighbours l ON l.document_id = copy.leader_id) l,
     unnest(l.neighbour_ids, l.scores) WITH ORDINALITY n (id, score, rank);
COMMENT ON VIEW indexer.neighbours IS
    'The best matches of each document, however weak. A copy has those of its group.';
COMMENT ON COLUMN indexer.neighbours.rank IS 'From 1, best first; ties go by key.';
COMMENT ON COLUMN indexer.neighbours.score IS 'The cosine of the two term vectors, from 0 to 1.';

CREATE VIEW indexer.cluster_members AS
SELECT cluster_id, document_id FROM indexer_private.cluster_members
UNION ALL
SELECT m.cluster_id, copy.document_id
FROM indexer_private.copies copy
JOIN indexer_private.cluster_members m ON m.document_id = copy.leader_id;
COMMENT ON VIEW indexer.cluster_members IS 'The documents of each cluster.';

CREATE VIEW indexer.clusters AS
SELECT id, method, parent_id, label,
       (SELECT count(*)::integer FROM indexer.cluster_members m WHERE m.cluster_id = c.id) AS size
FROM indexer_private.clusters c;
COMMENT ON VIEW indexer.clusters IS 'Labelled groups of documents. The nightly method is topics.';
COMMENT ON COLUMN indexer.clusters.parent_id IS 'Null for a cluster at the top level.';

CREATE VIEW indexer.links AS
SELECT source_id, target_id, kind, anchor, start_offset, end_offset, score
FROM indexer_private.links
UNION ALL
SELECT copy.document_id, target_id, kind, anchor, start_offset, end_offset, score
FROM indexer_private.copies copy
JOIN indexer_private.links l ON l.source_id = copy.leader_id;
COMMENT ON VIEW indexer.links IS 'Hypertext links from one document to another.';
COMMENT ON COLUMN indexer.links.kind IS 'related: an entry in the short list beside a document.';
COMMENT ON COLUMN indexer.links.anchor IS 'Null for a related link, as are the offsets.';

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

-- The id of the document with this key, or null.
CREATE FUNCTION indexer_private.document_id(wanted_key text, wanted_collection text)
RETURNS integer LANGUAGE plpgsql STABLE AS $$
DECLARE
    ids integer[];
    names text[];
BEGIN
    SELECT array_agg(d.id), array_agg(c.name ORDER BY c.name) INTO ids, names
    FROM indexer_private.documents d
    JOIN indexer_private.collections c ON c.id = d.collection_id
    WHERE d.key = wanted_key AND (wanted_collection IS NULL OR c.name = wanted_collection);
    IF cardinality(ids) > 1 THEN
        RAISE EXCEPTION 'the key % is in several collections (%); name one',
            quote_literal(wanted_key), array_to_string(names, ', ')
            USING ERRCODE = 'cardinality_violation';
    END IF;
    RETURN ids[1];
END
$$;

-- A document's stored neighbours, each with what the two have in common. In PL/pgSQL, so that a
-- session plans the query once.
CREATE FUNCTION indexer_private.described_neighbours(origin integer, k integer)
RETURNS TABLE (key text, title text, score real, sim2 integer, shared_terms text[],
               collection text, id integer, url text)
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET jit = off AS $$
#variable_conflict use_column
DECLARE
    shown CONSTANT integer := 8;
    describes CONSTANT integer := 128;
    archive_size double precision;
    in_template CONSTANT integer := 64;  -- The bits of a mark below this one are the class.
    own_terms bytea;
    own_counts bytea;
    own_marks bytea;
BEGIN
    IF k < 0 THEN
        RAISE EXCEPTION 'k must not be negative' USING ERRCODE = 'invalid_parameter_value';
    END IF;
    SELECT greatest((value->>'documents_at_refresh')::integer, 1) INTO archive_size
    FROM indexer_private.state;
    origin := coalesce((SELECT leader_id FROM indexer_private.copies WHERE document_id = origin), origin);
    -- Concatenating reads a long value from disk once, and not once per term.
    SELECT terms || '', counts || '', marks || '' INTO own_terms, own_counts, own_marks
    FROM indexer_private.vectors WHERE document_id = origin;

    RETURN QUERY
    WITH best AS MATERIALIZED (
        SELECT n.id, n.score, n.rank
        FROM indexer_private.neighbours l,
             unnest(l.neighbour_ids[:k], l.scores[:k]) WITH ORDINALITY n (id, score, rank)
        WHERE l.document_id = origin
    ), own AS MATERIALIZED (
        SELECT substr(own_terms, 8 * place + 1, 8) AS term,
               get_byte(own_marks, place) AS mark, get_byte(own_counts, place) AS count
        FROM generate_series(0, length(own_marks) - 1) place
    ), shared AS (
        SELECT best.rank, ('x' || encode(own.term, 'hex'))::bit(64)::bigint AS term,
               own.mark AS own_mark, own.count AS own_count,
               get_byte(v.marks, place) AS mark, get_byte(v.counts, place) AS count
        FROM best
        CROSS JOIN LATERAL (SELECT terms || '' AS terms, counts || '' AS counts, marks || '' AS marks
                            FROM indexer_private.vectors WHERE document_id = best.id OFFSET 0) v
        CROSS JOIN generate_series(0, length(v.marks) - 1) place
        JOIN own ON own.term = substr(v.terms, 8 * place + 1, 8)
    ), summary AS (
        SELECT rank, count(*) FILTER (WHERE own_mark & mark >= describes) AS sim2,
               (array_agg(term ORDER BY
                    (1 + ln(own_count)) * (1 + ln(count))
                    * sqrt((own_mark % in_template) * (mark % in_template))
                    * ln((archive_size + 1) / (0.5::float8 + coalesce(
                        (SELECT documents FROM indexer_private.frequencies WHERE term_id = term),
                        1))) DESC, term))[:shown] AS terms
        FROM shared WHERE (own_mark | mark) & in_template = 0 GROUP BY rank
    )
    SELECT d.key COLLATE "default", d.title, best.score, coalesce(summary.sim2, 0)::integer,
           ARRAY(SELECT (SELECT spelling COLLATE "default"
                         FROM indexer_private.commonest_spellings WHERE term_id = term)
                 FROM unnest(summary.terms) term),
           c.name COLLATE "default", d.id, d.url
    FROM best
    LEFT JOIN summary USING (rank)
    JOIN indexer_private.documents d ON d.id = best.id
    JOIN indexer_private.collections c ON c.id = d.collection_id
    ORDER BY best.rank;
END
$$;

CREATE FUNCTION indexer.similar_documents(key text, k integer DEFAULT 10, collection text DEFAULT NULL)
RETURNS TABLE (key text, title text, score real, sim2 integer, shared_terms text[],
               collection text, id integer, url text)
LANGUAGE sql STABLE SECURITY DEFINER ROWS 10 SET search_path = pg_catalog, pg_temp AS $$
    SELECT * FROM indexer_private.described_neighbours(indexer_private.document_id($1, $3), $2)
$$;
COMMENT ON FUNCTION indexer.similar_documents IS
    'The k best neighbours of a document, best first. An unknown key gives no rows.';

REVOKE ALL ON FUNCTION
    indexer_private.document_id, indexer_private.described_neighbours, indexer.similar_documents
FROM PUBLIC;

CREATE PROCEDURE indexer.grant_read(role name)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    -- Later views will belong to the owner of today's, who need not be the caller.
    EXECUTE format(
        'GRANT USAGE ON SCHEMA indexer TO %1$I;
         GRANT SELECT ON ALL TABLES IN SCHEMA indexer TO %1$I;
         GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA indexer TO %1$I;
         ALTER DEFAULT PRIVILEGES FOR ROLE %2$s IN SCHEMA indexer GRANT SELECT ON TABLES TO %1$I;
         ALTER DEFAULT PRIVILEGES FOR ROLE %2$s IN SCHEMA indexer GRANT EXECUTE ON FUNCTIONS TO %1$I',
        role, (SELECT relowner::regrole FROM pg_class WHERE oid = 'indexer.format'::regclass));
END
$$;
COMMENT ON PROCEDURE indexer.grant_read IS
    'Lets a role read every view and call every function, also those of later releases.';
REVOKE ALL ON PROCEDURE indexer.grant_read FROM PUBLIC;
