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
