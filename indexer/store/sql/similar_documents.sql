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
SET plan_cache_mode = force_generic_plan SET enable_nestloop = on SET jit = off AS $$
#variable_conflict use_column
DECLARE
    shown CONSTANT integer := 8;
    describes CONSTANT integer := 128;  -- The bits of a mark below this one are the class.
    archive_size double precision;
    own_terms bigint[];
    own_counts bytea;
    own_marks bytea;
BEGIN
    IF k < 0 THEN
        RAISE EXCEPTION 'k must not be negative' USING ERRCODE = 'invalid_parameter_value';
    END IF;
    SELECT greatest((value->>'documents_at_refresh')::integer, 1) INTO archive_size
    FROM indexer_private.state;
    -- Concatenating reads a long value from disk once, and not once per term.
    SELECT terms || '{}'::bigint[], counts || '', marks || '' INTO own_terms, own_counts, own_marks
    FROM indexer_private.vectors WHERE document_id = origin;

    RETURN QUERY
    WITH best AS MATERIALIZED (
        SELECT n.id, n.score, n.rank
        FROM indexer_private.neighbours l,
             unnest(l.neighbour_ids[:k], l.scores[:k]) WITH ORDINALITY n (id, score, rank)
        WHERE l.document_id = origin
    ), shared AS (
        SELECT best.rank, own.term,
               get_byte(own_marks, own.place::integer - 1) AS own_mark,
               get_byte(own_counts, own.place::integer - 1) AS own_count,
               get_byte(v.marks, other.place::integer - 1) AS mark,
               get_byte(v.counts, other.place::integer - 1) AS count
        FROM best,
             LATERAL (SELECT terms, counts || '' AS counts, marks || '' AS marks
                      FROM indexer_private.vectors WHERE document_id = best.id OFFSET 0) v,
             unnest(v.terms) WITH ORDINALITY other (term, place)
        JOIN unnest(own_terms) WITH ORDINALITY own (term, place) ON own.term = other.term
    ), summary AS (
        SELECT rank, count(*) FILTER (WHERE own_mark & mark >= describes) AS sim2,
               (array_agg(term ORDER BY
                    (1 + ln(own_count)) * (1 + ln(count))
                    * sqrt((own_mark % describes) * (mark % describes))
                    * ln((archive_size + 1) / (0.5 + coalesce(
                        (SELECT documents FROM indexer_private.frequencies WHERE term_id = term),
                        1))::double precision) DESC, term))[:shown] AS terms
        FROM shared GROUP BY rank
    )
    SELECT d.key COLLATE "default", d.title, best.score, summary.sim2::integer,
           ARRAY(SELECT (SELECT spelling COLLATE "default"
                         FROM indexer_private.commonest_spellings WHERE term_id = term)
                 FROM unnest(summary.terms) term),
           c.name COLLATE "default", d.id, d.url
    FROM best
    JOIN summary USING (rank)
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
